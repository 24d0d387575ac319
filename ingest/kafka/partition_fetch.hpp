// One partition being fetched by one librdkafka client. Not thread-safe.
#pragma once

#include "ingest/kafka/handle.hpp"
#include "ingest/stream/message_batch.hpp"

namespace henge {

class PartitionFetch {
 public:
  /// `wake` is called, on any thread, when something reaches an empty queue.
  PartitionFetch(std::shared_ptr<const KafkaHandle> client, const Partition& partition, Offset from,
                 std::function<void()> wake);
  PartitionFetch(const PartitionFetch&) = delete;
  PartitionFetch& operator=(const PartitionFetch&) = delete;
  ~PartitionFetch();

  /// A message or an error; null if the queue is empty.
  KafkaOwned<rd_kafka_message_t> next();
  /// Transaction markers count too, though next() passes over them.
  [[nodiscard]] std::size_t queued() const { return rd_kafka_queue_length(queue_.get()); }

  /// Discards what is queued or on its way, and fetches at once.
  void restartAt(Offset offset);

 private:
  std::shared_ptr<const KafkaHandle> client_;
  std::int32_t number_;
  std::function<void()> wake_;
  KafkaOwned<rd_kafka_topic_t> topic_;
  KafkaOwned<rd_kafka_queue_t> queue_;
};

}  // namespace henge
