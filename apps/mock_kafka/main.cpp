// henge-mock-kafka TOPIC PARTITIONS: librdkafka's built-in broker, for the demo and the tests.
//
// Prints its address. Each line of standard input becomes a message, dealt to the partitions in turn; an
// empty line waits for all before it to be stored, and prints how many there have been. It ends with its
// input. The broker keeps only about the last 5 MB of each partition.
#include <array>
#include <iostream>
#include <memory>
#include <string>

#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>

#include "base/error.hpp"
#include "base/value.hpp"

namespace {

constexpr int kFlushMillis = 30'000;

void check(bool succeeded, std::string_view step) {
  if (!succeeded) {
    henge::fail(henge::ErrorKind::Unavailable, "Could not {}", step);
  }
}

void serveTopic(const char* name, int partitions) {
  std::array<char, 512> problem{};
  auto* configuration = rd_kafka_conf_new();
  for (const auto& [key, value] : {std::pair{"test.mock.num.brokers", "1"}, {"log_level", "3"}}) {
    check(rd_kafka_conf_set(configuration, key, value, problem.data(), problem.size()) == RD_KAFKA_CONF_OK,
          "configure Kafka");
  }
  const std::unique_ptr<rd_kafka_t, void (*)(rd_kafka_t*)> producer(
      rd_kafka_new(RD_KAFKA_PRODUCER, configuration, problem.data(), problem.size()), rd_kafka_destroy);
  check(producer != nullptr, "start the broker");
  auto* cluster = rd_kafka_handle_mock_cluster(producer.get());
  check(rd_kafka_mock_topic_create(cluster, name, partitions, 1) == RD_KAFKA_RESP_ERR_NO_ERROR,
        "create the topic");
  const std::unique_ptr<rd_kafka_topic_t, void (*)(rd_kafka_topic_t*)> topic(
      rd_kafka_topic_new(producer.get(), name, nullptr), rd_kafka_topic_destroy);
  std::cout << rd_kafka_mock_cluster_bootstraps(cluster) << '\n' << std::flush;

  std::int64_t produced = 0;
  for (std::string line; std::getline(std::cin, line);) {
    if (line.empty()) {
      check(rd_kafka_flush(producer.get(), kFlushMillis) == RD_KAFKA_RESP_ERR_NO_ERROR, "store the messages");
      std::cout << produced << '\n' << std::flush;
    } else {
      check(rd_kafka_produce(topic.get(), static_cast<int>(produced++ % partitions),
                             RD_KAFKA_MSG_F_COPY | RD_KAFKA_MSG_F_BLOCK, line.data(), line.size(), nullptr, 0,
                             nullptr) == 0,
            "produce a message");
    }
  }
}

}  // namespace

int main(int count, char** arguments) {
  const auto partitions = count == 3 ? henge::parseLong(arguments[2]).value_or(0) : 0;
  if (partitions < 1 || partitions > 1000) {
    std::cerr << "usage: henge-mock-kafka TOPIC PARTITIONS < messages\n";
    return 2;
  }
  try {
    std::ios::sync_with_stdio(false);
    serveTopic(arguments[1], static_cast<int>(partitions));
    return 0;
  } catch (...) {
    std::cerr << "henge-mock-kafka: " << henge::currentError().what() << '\n';
    return 1;
  }
}
