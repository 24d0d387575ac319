#include "ingest/kafka/handle.hpp"

#include <array>

#include "base/log.hpp"

namespace henge {
namespace {

/// Before 2.6.1, librdkafka repeats a part of its SCRAM nonce.
constexpr int kScramFixVersion = 0x02060100;

}  // namespace

KafkaHandle::KafkaHandle(rd_kafka_type_t type, KafkaProperties properties,
                         const std::function<void(rd_kafka_conf_t*)>& configure) {
  properties.insert({{"client.id", "henge"}, {"log_level", "3"}, {"reconnect.backoff.max.ms", "2000"}});
  // A broker that hangs holds up its partitions this long, even after Kafka has given them other leaders.
  properties.insert({"socket.timeout.ms", "15000"});
  properties["allow.auto.create.topics"] = "false";
  KafkaOwned<rd_kafka_conf_t> configuration(rd_kafka_conf_new(), rd_kafka_conf_destroy);
  std::array<char, 512> problem{};
  for (const auto& [name, value] : properties) {
    // librdkafka's own message would quote the value, which may be a secret.
    if (rd_kafka_conf_set(configuration.get(), name.c_str(), value.c_str(), nullptr, 0) != RD_KAFKA_CONF_OK) {
      fail(ErrorKind::InvalidInput, "The Kafka client does not accept the value of the property [{}]", name);
    }
  }
  rd_kafka_conf_set_log_cb(configuration.get(), [](const rd_kafka_t*, int, const char*, const char* line) {
    log::warning("Kafka: {}", line);
  });
  rd_kafka_conf_set_opaque(configuration.get(), this);
  rd_kafka_conf_set_error_cb(configuration.get(), noteError);
  if (configure) {
    configure(configuration.get());
  }
  client_.reset(rd_kafka_new(type, configuration.get(), problem.data(), problem.size()));
  if (!client_) {
    fail(ErrorKind::InvalidInput, "Cannot make a Kafka client: {}", problem.data());
  }
  std::ignore = configuration.release();
}

void KafkaHandle::noteError(rd_kafka_t* /*client*/, int error, const char* reason, void* handle) {
  if (error != RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN) {
    auto& self = *static_cast<KafkaHandle*>(handle);
    const std::string_view text = reason;
    const std::scoped_lock lock(self.mutex_);
    // Without the timings at its end, one cause always reads the same.
    self.connectionProblem_ = text.substr(0, text.rfind(" (after "));
    if (text.find("SCRAM") != std::string_view::npos && rd_kafka_version() < kScramFixVersion) {
      self.connectionProblem_ +=
          fmt::format("; Kafka 4 refuses every SCRAM login of librdkafka {}", rd_kafka_version_str());
    }
  }
}

std::string KafkaHandle::explain(rd_kafka_resp_err_t error) const {
  poll();
  const bool isOfConnection =
      error == RD_KAFKA_RESP_ERR__TRANSPORT || error == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN ||
      error == RD_KAFKA_RESP_ERR__TIMED_OUT || error == RD_KAFKA_RESP_ERR__MSG_TIMED_OUT;
  const std::scoped_lock lock(mutex_);
  return isOfConnection && !connectionProblem_.empty()
             ? fmt::format("{} ({})", rd_kafka_err2str(error), connectionProblem_)
             : rd_kafka_err2str(error);
}

}  // namespace henge
