// A stream peon's side of Kafka: finds the topic's partitions, keeps a reader on each, and gathers their
// batches. A partition has at most one batch here, and is asked for the next when that one is taken.
#pragma once

#include "actors/services.hpp"

namespace henge {

class TopicFeed {
 public:
  /// `changed` is called when batches arrive or partitions are added.
  TopicFeed(Actor& peon, const Services& services, const StartStream& order, KafkaSource source,
            std::function<void()> changed);
  TopicFeed(const TopicFeed&) = delete;
  TopicFeed& operator=(const TopicFeed&) = delete;
  ~TopicFeed() { close(); }

  void start();
  /// Batches that were not taken are dropped.
  void close();

  /// Where this peon began in each partition. The catalog has the same.
  [[nodiscard]] const Offsets& starts() const { return starts_; }

  /// Where the partitions that earlier peons read ended when this one first reached Kafka. Null until then.
  [[nodiscard]] const std::optional<Offsets>& firstEnds() const { return firstEnds_; }

  std::vector<MessageBatch> take();

  [[nodiscard]] std::vector<std::string> problems() const;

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
  void noteTopicProblem(const Error& error);
  void askForBatch(const Partition& partition);

  Actor& peon_;
  const Services& services_;
  const StartStream& order_;
  KafkaSource source_;
  std::function<void()> changed_;

  std::shared_ptr<KafkaClient> client_;
  std::uint64_t connection_ = 0;
  Offsets starts_;
  ClusterIds clusters_;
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
