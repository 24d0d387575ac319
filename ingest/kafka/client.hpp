// The seam for reading Kafka. Henge keeps its own offsets, so it joins no consumer group.
// Nothing here waits for a broker, so a cluster that is down holds up none of the node's threads.
#pragma once

#include <functional>

#include "ingest/kafka/source.hpp"
#include "ingest/stream/message_batch.hpp"

namespace henge {

struct ReadPosition {
  Offset next;
  /// The last message that was read. It is fetched once more, since a topic that was deleted and made again
  /// has the same name and offsets, and librdkafka tells no topic's id.
  std::optional<MessageBatch::Message> landmark{};
};

/// Not thread-safe.
class PartitionQueue {
 public:
  virtual ~PartitionQueue() = default;

  /// What has arrived, up to about `maxBytes`, without tombstones. Throws if the next message cannot be had,
  /// and does so from then on: NotFound if its offset is outside the partition, and Corrupt if another
  /// message has the landmark's place.
  virtual MessageBatch take(std::size_t maxBytes) = 0;
};

struct Watermarks {
  Offset earliest;
  /// For a reader of committed messages, this stops at the first open transaction.
  Offset latest;
};

/// What one look at a source's topics found.
struct TopicSurvey {
  /// Null if the brokers tell none.
  std::optional<std::string> cluster{};
  std::map<Partition, Watermarks> partitions{};
  /// The others, and why their offsets could not be had.
  std::map<Partition, std::string> unreachable{};
};

/// For one source. Thread-safe. Callbacks come on any thread, and must not own the client.
class KafkaClient {
 public:
  virtual ~KafkaClient() = default;

  /// The survey begins after this call. It may be put off for `patience`, to be shared with other sources.
  virtual void survey(Millis patience, std::function<void(Result<TopicSurvey>)> then) = 0;

  /// `wake` is called when messages reach an empty queue.
  virtual std::unique_ptr<PartitionQueue> read(const Partition& partition, const ReadPosition& from,
                                               std::function<void()> wake) = 0;

  /// Commits to the consumer group that the source's properties name, or else to `defaultGroup`.
  virtual void mirror(const std::string& defaultGroup, Offsets offsets,
                      std::function<void(Result<Done>)> then) = 0;
};

/// Blocks, and throws Unavailable.
TopicSurvey surveyNow(KafkaClient& client);

/// May read files. Throws if the source's properties cannot be used.
using KafkaConnector = std::function<std::shared_ptr<KafkaClient>(const KafkaSource&)>;

}  // namespace henge
