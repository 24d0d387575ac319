#include "ingest/source/kafka.hpp"

#include <librdkafka/rdkafka.h>

#include "base/log.hpp"
#include "ingest/format/json_events.hpp"
#include "ingest/kafka_access/properties.hpp"

namespace henge {
namespace {

constexpr int kKafkaTimeoutMillis = 3000;

template <class T>
using KafkaHandle = std::unique_ptr<T, void (*)(T*)>;

KafkaHandle<rd_kafka_t> makeConsumer(const KafkaSource& source) {
  auto properties = resolveKafkaProperties(source.properties);
  properties.insert({{"client.id", "henge"},
                     {"isolation.level", "read_committed"},
                     // An offset that Kafka no longer has is lost data, which must not pass in silence.
                     {"auto.offset.reset", "error"},
                     {"enable.auto.commit", "false"},
                     {"check.crcs", "true"},
                     {"queued.max.messages.kbytes", "8192"},
                     {"fetch.wait.max.ms", "100"},
                     {"log_level", "3"}});
  KafkaHandle<rd_kafka_conf_t> configuration(rd_kafka_conf_new(), rd_kafka_conf_destroy);
  std::array<char, 512> problem{};
  for (const auto& [name, value] : properties) {
    if (rd_kafka_conf_set(configuration.get(), name.c_str(), value.c_str(), problem.data(), problem.size()) !=
        RD_KAFKA_CONF_OK) {
      fail(ErrorKind::InvalidInput, "Consumer property [{}]: {}", name, problem.data());
    }
  }
  rd_kafka_conf_set_log_cb(configuration.get(), [](const rd_kafka_t*, int, const char*, const char* line) {
    log::warning("Kafka: {}", line);
  });
  // The same failures come back from the calls that they hinder.
  rd_kafka_conf_set_error_cb(configuration.get(), [](rd_kafka_t*, int, const char*, void*) {});
  KafkaHandle<rd_kafka_t> consumer(
      rd_kafka_new(RD_KAFKA_CONSUMER, configuration.get(), problem.data(), problem.size()), rd_kafka_destroy);
  if (!consumer) {
    fail(ErrorKind::Unavailable, "Cannot make a Kafka client: {}", problem.data());
  }
  std::ignore = configuration.release();
  return consumer;
}

struct KafkaConnection {
  explicit KafkaConnection(const KafkaSource& source)
      : consumer(makeConsumer(source)),
        topic(rd_kafka_topic_new(consumer.get(), source.topic.c_str(), nullptr), rd_kafka_topic_destroy),
        description(
            fmt::format("topic [{}] at [{}]", source.topic, source.properties.at("bootstrap.servers"))) {
    check(topic ? RD_KAFKA_RESP_ERR_NO_ERROR : rd_kafka_last_error());
  }

  void check(rd_kafka_resp_err_t error) const {
    if (error != RD_KAFKA_RESP_ERR_NO_ERROR) {
      fail(ErrorKind::Unavailable, "Cannot read {}: {}", description, rd_kafka_err2str(error));
    }
  }

  KafkaHandle<rd_kafka_t> consumer;
  KafkaHandle<rd_kafka_topic_t> topic;
  std::string description;
};

class RdKafkaQueue final : public PartitionQueue {
 public:
  RdKafkaQueue(std::shared_ptr<const KafkaConnection> connection, Partition partition, Offset from,
               std::function<void()> wake)
      : connection_(std::move(connection)),
        partition_(std::move(partition)),
        next_(from),
        wake_(std::move(wake)),
        queue_(rd_kafka_queue_new(connection_->consumer.get()), rd_kafka_queue_destroy) {
    rd_kafka_queue_cb_event_enable(
        queue_.get(), [](rd_kafka_t*, void* self) { static_cast<RdKafkaQueue*>(self)->wake_(); }, this);
    if (rd_kafka_consume_start_queue(connection_->topic.get(), partition_.number, from.value, queue_.get()) !=
        0) {
      connection_->check(rd_kafka_last_error());
    }
  }
  RdKafkaQueue(const RdKafkaQueue&) = delete;
  RdKafkaQueue& operator=(const RdKafkaQueue&) = delete;

  ~RdKafkaQueue() override {
    rd_kafka_queue_cb_event_enable(queue_.get(), nullptr, nullptr);
    rd_kafka_consume_stop(connection_->topic.get(), partition_.number);
  }

  MessageBatch take(std::size_t maxBytes) override {
    MessageBatch batch{partition_, next_};
    std::string payloads;
    while (!failure_ &&
           payloads.size() + (batch.messages.size() * sizeof(MessageBatch::Message)) < maxBytes) {
      const KafkaHandle<rd_kafka_message_t> message(rd_kafka_consume_queue(queue_.get(), 0),
                                                    rd_kafka_message_destroy);
      if (!message) {
        break;
      }
      if (message->err != RD_KAFKA_RESP_ERR_NO_ERROR) {
        failure_ = describeFailure(*message);
      } else if (message->offset >= next_.value) {
        payloads.append(static_cast<const char*>(message->payload), message->len);
        batch.messages.push_back({{message->offset}, static_cast<std::uint32_t>(message->len)});
        next_ = {message->offset + 1};
      }
    }
    if (failure_ && batch.messages.empty()) {
      throw Error(ErrorKind::Unavailable, *failure_);
    }
    batch.to = next_;
    batch.payloads = Blob(std::move(payloads.append(kInputPadding, ' ')));
    return batch;
  }

 private:
  [[nodiscard]] std::string describeFailure(const rd_kafka_message_t& message) const {
    return fmt::format(
        "Cannot read offset {} of partition {} of {}: {}", next_.value, partition_.number,
        connection_->description,
        message.err == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET
            ? "Kafka no longer has it. To go on without those events, post the spec with a new id"
            : rd_kafka_message_errstr(&message));
  }

  std::shared_ptr<const KafkaConnection> connection_;
  Partition partition_;
  Offset next_;
  std::function<void()> wake_;
  KafkaHandle<rd_kafka_queue_t> queue_;
  std::optional<std::string> failure_;
};

class RdKafkaClient final : public KafkaClient {
 public:
  explicit RdKafkaClient(const KafkaSource& source)
      : connection_(std::make_shared<const KafkaConnection>(source)) {}

  std::vector<Partition> partitions() override {
    // Empties the client's queue of errors, which nothing else reads.
    rd_kafka_poll(connection_->consumer.get(), 0);
    const rd_kafka_metadata_t* answer = nullptr;
    connection_->check(rd_kafka_metadata(connection_->consumer.get(), 0, connection_->topic.get(), &answer,
                                         kKafkaTimeoutMillis));
    const KafkaHandle<const rd_kafka_metadata_t> metadata(answer, rd_kafka_metadata_destroy);
    std::vector<Partition> partitions;
    for (const auto& topic : std::span(metadata->topics, static_cast<std::size_t>(metadata->topic_cnt))) {
      connection_->check(topic.err);
      for (const auto& partition :
           std::span(topic.partitions, static_cast<std::size_t>(topic.partition_cnt))) {
        partitions.push_back({topic.topic, partition.id});
      }
    }
    return partitions;
  }

  Watermarks watermarks(const Partition& partition) override {
    Watermarks marks;
    connection_->check(rd_kafka_query_watermark_offsets(connection_->consumer.get(), partition.topic.c_str(),
                                                        partition.number, &marks.earliest.value,
                                                        &marks.latest.value, kKafkaTimeoutMillis));
    return marks;
  }

  std::optional<std::string> clusterId() override {
    const KafkaHandle<char> id(rd_kafka_clusterid(connection_->consumer.get(), 0),
                               [](char* text) { rd_kafka_mem_free(nullptr, text); });
    return id ? std::optional<std::string>(id.get()) : std::nullopt;
  }

  std::unique_ptr<PartitionQueue> read(const Partition& partition, Offset from,
                                       std::function<void()> wake) override {
    return std::make_unique<RdKafkaQueue>(connection_, partition, from, std::move(wake));
  }

 private:
  std::shared_ptr<const KafkaConnection> connection_;
};

}  // namespace

std::shared_ptr<KafkaClient> connectToKafka(const KafkaSource& source) {
  return std::make_shared<RdKafkaClient>(source);
}

}  // namespace henge
