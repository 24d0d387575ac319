// What a survey of Kafka means for one group of a stream.
#pragma once

#include "ingest/kafka/client.hpp"
#include "storage/changes/streams.hpp"

namespace henge {

/// Throws Conflict if the stream's offsets count in another Kafka cluster.
void checkSameCluster(const TopicSurvey& survey, const KafkaSource& source, const StreamEntry& stream);

/// Those of KafkaSource::subscription() that reading has begun for.
class Subscriptions {
 public:
  explicit Subscriptions(const std::set<std::string>& texts);

  /// If so, and the topic was never seen, it has been created since.
  [[nodiscard]] bool wouldRead(const std::string& topic) const;

 private:
  std::vector<KafkaSource> sources_;
};

/// Null if the catalog has nothing to learn. A topic starts where the spec says only if no earlier
/// subscription matched it. Later partitions and topics start at their beginning, or their first events would
/// be lost.
std::optional<AddPartitions> findNewPartitions(const TopicSurvey& survey, const KafkaSource& source,
                                               const StreamEntry& stream, std::uint32_t groups);

/// Where those of the partitions end that exist. Null if that is not known of them all.
std::optional<Offsets> findEnds(const TopicSurvey& survey, const Offsets& partitions);

/// Null if it exists, or the source has a pattern, which may well match nothing yet.
std::optional<std::string> describeMissingTopic(const TopicSurvey& survey, const KafkaSource& source);

/// Null if there are none.
std::optional<std::string> describeUnreachable(const std::map<Partition, std::string>& partitions);

}  // namespace henge
