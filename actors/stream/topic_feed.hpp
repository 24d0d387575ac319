// A leader's side of Kafka: finds its group's partitions, keeps a reader on each, and gathers their
// batches. A partition has at most one batch here, and is asked for the next when that one is taken. One
// whose reader fails stays behind until a later survey, and the others go on.
#pragma once

#include "actors/stream/catch_up.hpp"
#include "actors/stream/feed.hpp"
#include "actors/stream/offset_mirror.hpp"
#include "actors/stream/topic_watch.hpp"
#include "ingest/kafka/partition_state.hpp"

namespace henge {

class TopicFeed final : public Feed {
 public:
  /// `isResumed` if the replica has all that the last leader showed. `changed` is called when batches arrive.
  TopicFeed(const PeonSetting& setting, Replica& replica, StreamEntry stream, bool isResumed,
            std::function<void()> changed);
  ~TopicFeed() override { stopReaders(); }

  void start() override { watch_.connect(); }
  /// Batches that were not taken are dropped. The lag is still followed.
  void close() override;
  std::vector<MessageBatch> take() override;
  void noteQueryable(std::span<const ParsedBatch> batches) override;
  bool isCatchingUp() override;
  void describe(StreamProgress& progress) const override;

 private:
  struct Lane {
    /// Just past what has been taken.
    PartitionState state;
    Ref<PartitionReaderProtocol> reader{};
    std::optional<SteadyTime> failed{};
  };

  void adopt(Result<TopicSurvey> found, SteadyTime asked);
  void stopDeletedLanes(const TopicSurvey& next);
  void noteTopicProblem(std::optional<std::string> problem);
  void addPartitions(const AddPartitions& change);
  void addLanes(const Offsets& starts);
  void startReaders();
  void startReader(const Partition& partition, Lane& lane, const Watermarks& marks);
  void stopReaders();
  void askForBatch(const Partition& partition);
  void receive(const Partition& partition, Result<MessageBatch> batch);
  void stampArrival(MessageBatch& batch) const;
  void mirrorOffsets();

  const PeonSetting& setting_;
  Actor& peon_ = setting_.peon;
  const Services& services_ = setting_.services;
  const KafkaSource& source_ = setting_.spec->source;
  Replica& replica_;
  /// As the catalog had it when it was last changed from here.
  StreamEntry stream_;
  /// Where earlier leaders had come to, as far as the catalog knows.
  const Offsets inherited_;
  const Timestamp unreadSince_;
  CatchUp catchUp_;
  std::function<void()> changed_;
  TopicWatch watch_;
  OffsetMirror mirror_{setting_};

  /// The last one of the right cluster, and when it was asked for.
  TopicSurvey survey_;
  SteadyTime surveyAsked_;
  std::optional<Timestamp> surveyTime_;
  bool isOutOfContact_ = false;
  /// Where the inherited partitions ended when this peon first reached Kafka. Null until then.
  std::optional<Offsets> firstEnds_;
  std::map<Partition, Lane> lanes_;
  /// Where a suspended stream would start. They are not stored, since the spec that resumes it decides.
  Offsets provisionalStarts_;
  std::vector<MessageBatch> arrived_;
  std::optional<std::string> topicProblem_;
  bool isAdding_ = false;
  bool isClosed_ = setting_.order.supervisor.suspended;
};

}  // namespace henge
