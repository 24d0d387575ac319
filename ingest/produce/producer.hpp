// One idempotent librdkafka producer, and the thread that takes its acknowledgements. Thread-safe.
#pragma once

#include <atomic>
#include <list>
#include <thread>

#include "ingest/kafka/handle.hpp"
#include "ingest/produce/topic_writers.hpp"

namespace henge {

class Producer {
 public:
  /// `properties` are as a spec gives them. Reads the files that they name.
  explicit Producer(const KafkaProperties& properties);
  Producer(const Producer&) = delete;
  Producer& operator=(const Producer&) = delete;
  /// Fails what is still on its way. May block.
  ~Producer();

  /// Waits for no broker. `whenDone` is called once, on the producer's thread.
  void write(std::string topic, PostedEvents posted, DeliveryCallback whenDone);

  [[nodiscard]] bool isBusy() const;
  /// It has failed in a way that a new one, with fresh files and metadata, may not.
  [[nodiscard]] bool isSpent() const { return isSpent_; }

 private:
  struct Write;

  /// What librdkafka hands back with a message's report.
  struct Tag {
    Write* write;
  };

  struct Write {
    Producer* producer;
    std::string topic;
    /// The messages point into this.
    PostedEvents posted;
    DeliveryCallback whenDone;
    std::vector<Tag> tags{};
    Delivery delivery{};
    std::size_t unsettled = 0;
    rd_kafka_resp_err_t firstError = RD_KAFKA_RESP_ERR_NO_ERROR;
  };

  static void settle(Tag& tag, rd_kafka_resp_err_t error, Delivery::Fate fate);
  static void takeReport(rd_kafka_t* client, const rd_kafka_message_t* message, void* handle);
  void finishSettledWrites();

  std::string brokers_;
  std::atomic<bool> isSpent_ = false;
  mutable std::mutex mutex_;
  std::list<Write> writes_;
  KafkaHandle client_;
  KafkaOwned<rd_kafka_queue_t> reports_;
  std::jthread thread_;
};

}  // namespace henge
