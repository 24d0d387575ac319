// The seam for Kafka. Henge keeps its own offsets, so it joins no consumer group.
#pragma once

#include <functional>

#include "ingest/spec/specs.hpp"
#include "ingest/stream/message_batch.hpp"

namespace henge {

/// Not thread-safe. Destroying it may block.
class PartitionQueue {
 public:
  virtual ~PartitionQueue() = default;

  /// What has arrived, up to about `maxBytes`; never blocks. Throws if the next message cannot be had.
  virtual MessageBatch take(std::size_t maxBytes) = 0;
};

struct Watermarks {
  Offset earliest;
  Offset latest;
};

/// A connection for one topic, which its partitions' readers share. Thread-safe; calls may block, and throw
/// Unavailable.
class KafkaClient {
 public:
  virtual ~KafkaClient() = default;

  virtual std::vector<Partition> partitions() = 0;
  virtual Watermarks watermarks(const Partition& partition) = 0;
  /// As of the last call to partitions(). Null if the brokers tell none.
  virtual std::optional<std::string> clusterId() { return std::nullopt; }

  /// Does not block. `wake` is called, on any thread, when messages reach an empty queue.
  virtual std::unique_ptr<PartitionQueue> read(const Partition& partition, Offset from,
                                               std::function<void()> wake) = 0;
};

using KafkaConnector = std::function<std::shared_ptr<KafkaClient>(const KafkaSource&)>;

/// Through librdkafka.
std::shared_ptr<KafkaClient> connectToKafka(const KafkaSource& source);

}  // namespace henge
