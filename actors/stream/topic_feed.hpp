// A leader's side of Kafka: finds its group's partitions, keeps a reader on each, and gathers their
// batches. A partition has at most one batch here, and is asked for the next when that one is taken.
#pragma once

#include "actors/stream/catch_up.hpp"
#include "actors/stream/feed.hpp"

namespace henge {

class TopicFeed final : public Feed {
 public:
  /// `isResumed` if the replica has all that the last leader showed. `changed` is called when batches arrive.
  TopicFeed(const PeonSetting& setting, Replica& replica, StreamEntry stream, bool isResumed,
            std::function<void()> changed);
  ~TopicFeed() override { close(); }

  void start() override;
  /// Batches that were not taken are dropped.
  void close() override;
  std::vector<MessageBatch> take() override;
  bool isCatchingUp() override;
  void describe(StreamProgress& progress) const override;

 private:
  /// What one look at the topic found.
  struct Survey {
    Offsets newStarts;
    std::optional<std::string> cluster;
    std::optional<Offsets> ends;
  };

  /// A callback that does nothing once the present connection has been given up.
  template <class Then>
  auto whileConnected(Then then);

  void findPartitions();
  void adopt(Survey survey);
  void addPartitions(const Offsets& starts, const ClusterIds& clusters);
  void startReaders();
  void stampArrival(MessageBatch& batch) const;
  void noteTopicProblem(const Error& error);
  void askForBatch(const Partition& partition);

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

  std::shared_ptr<KafkaClient> client_;
  std::uint64_t connection_ = 0;
  /// Where the inherited partitions ended when this peon first reached Kafka. Null until then.
  std::optional<Offsets> firstEnds_;
  /// Just past what has been taken.
  Offsets taken_;
  std::map<Partition, Ref<PartitionReaderProtocol>> readers_;
  std::vector<MessageBatch> arrived_;
  std::optional<std::string> topicProblem_;
  /// A partition that fails stays behind, and the others go on until the next connection tries it again.
  std::map<Partition, std::string> readProblems_;
  bool reconnecting_ = false;
};

}  // namespace henge
