#include "ingest/kafka/clusters.hpp"

#include "ingest/kafka/group_mirror.hpp"
#include "ingest/kafka/partition_queue.hpp"
#include "ingest/kafka/surveyor.hpp"

namespace henge {
namespace {

struct KafkaCluster {
  KafkaCluster(const KafkaProperties& properties, Executor& closer)
      : fetchers(std::make_shared<Fetchers>(properties, closer)), surveyor(properties), mirror(properties) {}

  std::shared_ptr<Fetchers> fetchers;
  Surveyor surveyor;
  GroupMirror mirror;
};

class SharedKafkaClient final : public KafkaClient {
 public:
  SharedKafkaClient(std::shared_ptr<KafkaCluster> cluster, KafkaSource source,
                    std::optional<std::string> group)
      : cluster_(std::move(cluster)),
        source_(std::make_shared<const KafkaSource>(std::move(source))),
        group_(std::move(group)) {}

  void survey(Millis patience, std::function<void(Result<TopicSurvey>)> then) override {
    cluster_->surveyor.add({source_, std::move(then)}, patience);
  }

  std::unique_ptr<PartitionQueue> read(const Partition& partition, const ReadPosition& from,
                                       std::function<void()> wake) override {
    return openPartitionQueue(cluster_->fetchers, {partition, source_->envelope}, from, std::move(wake));
  }

  void mirror(const std::string& defaultGroup, Offsets offsets,
              std::function<void(Result<Done>)> then) override {
    cluster_->mirror.add({group_.value_or(defaultGroup), std::move(offsets), std::move(then)});
  }

 private:
  std::shared_ptr<KafkaCluster> cluster_;
  std::shared_ptr<const KafkaSource> source_;
  std::optional<std::string> group_;
};

class KafkaClusters {
 public:
  explicit KafkaClusters(Executor& closer) : closer_(closer) {}

  std::shared_ptr<KafkaClient> connect(const KafkaSource& source) {
    auto properties = resolveKafkaProperties(source.properties);
    const auto group = properties.extract("group.id");
    properties.try_emplace("isolation.level", "read_committed");

    const std::scoped_lock lock(mutex_);
    std::erase_if(clusters_, [](const auto& entry) { return entry.second.expired(); });
    auto cluster = clusters_[properties].lock();
    if (!cluster) {
      cluster = closedBy(closer_, std::make_shared<KafkaCluster>(properties, closer_));
      clusters_[properties] = cluster;
    }
    return std::make_shared<SharedKafkaClient>(
        cluster, source, group && !group.mapped().empty() ? std::optional(group.mapped()) : std::nullopt);
  }

 private:
  Executor& closer_;
  std::mutex mutex_;
  std::map<KafkaProperties, std::weak_ptr<KafkaCluster>> clusters_;
};

}  // namespace

KafkaConnector makeKafkaConnector(Executor& closer) {
  return [clusters = std::make_shared<KafkaClusters>(closer)](const KafkaSource& source) {
    return clusters->connect(source);
  };
}

}  // namespace henge
