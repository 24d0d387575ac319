#include "actors/worker/topic_feed.hpp"

#include "actors/worker/partition_reader.hpp"
#include "base/log.hpp"
#include "ingest/stream_ingest.hpp"

namespace henge {
namespace {

constexpr Millis kDiscoveryPeriod = 5s;
constexpr Millis kReconnectPause = 10s;

/// Null on failure, since one partition without a leader must not keep the others from being read.
std::optional<Offsets> findEnds(KafkaClient& client, const std::string& topic, const Offsets& partitions) {
  auto ends = attempt([&] {
    Offsets found;
    for (const auto& [partition, offset] : partitions) {
      if (partition.topic == topic) {
        found[partition] = client.watermarks(partition).latest;
      }
    }
    return found;
  });
  return ends.ok() ? std::optional(std::move(ends.value())) : std::nullopt;
}

Error otherClusterError(const KafkaSource& source, const std::string& stored, const std::string& found) {
  return {ErrorKind::Conflict,
          fmt::format("The offsets of topic [{}] belong to Kafka cluster [{}], but [{}] is cluster [{}]. Put "
                      "bootstrap.servers back, or post the spec with a new id and terminate this supervisor",
                      source.topic, stored, source.properties.at("bootstrap.servers"), found)};
}

}  // namespace

TopicFeed::TopicFeed(Actor& peon, const Services& services, const StartStream& order, KafkaSource source,
                     std::function<void()> changed)
    : peon_(peon),
      services_(services),
      order_(order),
      source_(std::move(source)),
      changed_(std::move(changed)),
      starts_(order.stream.offsets),
      clusters_(order.stream.clusters),
      taken_(starts_) {}

template <class Then>
auto TopicFeed::whileConnected(Then then) {
  return [this, connection = connection_, then = std::move(then)](auto... result) {
    if (connection == connection_) {
      then(std::move(result)...);
    }
  };
}

void TopicFeed::start() {
  peon_.offload(
      services_.runtime.io(),
      [connect = services_.connectToKafka, source = source_] { return connect(source); },
      whileConnected([this](Result<std::shared_ptr<KafkaClient>> client) {
        if (client.ok()) {
          client_ = std::move(client.value());
          findPartitions();
        } else {
          noteTopicProblem(client.error());
          peon_.after(kReconnectPause, whileConnected([this] { start(); }));
        }
      }));
}

void TopicFeed::close() {
  ++connection_;
  for (const auto& [partition, reader] : std::exchange(readers_, {})) {
    stopActor(reader);
  }
  arrived_.clear();
  reconnecting_ = false;
  // Closing waits for the client's threads.
  services_.runtime.io().submit([client = std::move(client_)] {});
}

void TopicFeed::findPartitions() {
  peon_.offload(
      services_.runtime.drivers(),
      [client = client_, source = source_, known = starts_,
       inherited = firstEnds_ ? Offsets() : order_.stream.offsets] {
        return Survey{findNewPartitions(*client, source, known), client->clusterId(),
                      findEnds(*client, source.topic, inherited)};
      },
      whileConnected([this](Result<Survey> found) {
        peon_.after(found.ok() ? kDiscoveryPeriod : Actor::kRetryPause,
                    whileConnected([this] { findPartitions(); }));
        found.ok() ? adopt(std::move(found.value())) : noteTopicProblem(found.error());
      }));
}

void TopicFeed::adopt(Survey survey) {
  const auto stored = clusters_.find(source_.topic);
  if (survey.cluster && stored != clusters_.end() && stored->second != *survey.cluster) {
    noteTopicProblem(otherClusterError(source_, stored->second, *survey.cluster));
    close();
    peon_.after(kReconnectPause, whileConnected([this] { start(); }));
    return;
  }
  topicProblem_.reset();
  if (!firstEnds_) {
    firstEnds_ = std::move(survey.ends);
  }
  ClusterIds newClusters;
  if (survey.cluster && stored == clusters_.end()) {
    newClusters[source_.topic] = *survey.cluster;
  }
  survey.newStarts.empty() && newClusters.empty() ? startReaders()
                                                  : addPartitions(survey.newStarts, newClusters);
}

void TopicFeed::noteTopicProblem(const Error& error) {
  if (std::exchange(topicProblem_, error.what()) != error.what()) {
    log::warning("Supervisor [{}]: {}", order_.stream.key.supervisor.value, error.what());
  }
}

void TopicFeed::addPartitions(const Offsets& starts, const ClusterIds& clusters) {
  peon_.request(order_.metadata,
                services_.commitOf(AddPartitions{order_.stream.key, order_.stream.epoch, starts, clusters}),
                whileConnected([this](Result<Record> record) {
                  if (!record.ok()) {
                    noteTopicProblem(record.error());
                    return;
                  }
                  // The catalog's, which differ from those asked for if an earlier answer was lost.
                  const auto& offsets = record.value().streams.at(0).offsets;
                  starts_.insert(offsets.begin(), offsets.end());
                  taken_.insert(offsets.begin(), offsets.end());
                  clusters_ = record.value().streams.at(0).clusters;
                  changed_();
                  startReaders();
                }));
}

void TopicFeed::startReaders() {
  for (const auto& [partition, offset] : taken_) {
    if (partition.topic == source_.topic && !readers_.contains(partition)) {
      readers_[partition] = services_.runtime.spawn<PartitionReader>(services_, client_, partition, offset);
      askForBatch(partition);
    }
  }
}

void TopicFeed::askForBatch(const Partition& partition) {
  const auto answered = [this, partition](Result<MessageBatch> batch) {
    if (batch.ok()) {
      readProblems_.erase(partition);
      arrived_.push_back(std::move(batch.value()));
      changed_();
    } else if (batch.error().kind() == ErrorKind::Timeout) {
      readProblems_.erase(partition);
      askForBatch(partition);
    } else {
      if (readProblems_.insert_or_assign(partition, batch.error().what()).second) {
        log::warning("Supervisor [{}]: {}", order_.stream.key.supervisor.value, batch.error().what());
      }
      if (!std::exchange(reconnecting_, true)) {
        peon_.after(kReconnectPause, whileConnected([this] {
                      close();
                      start();
                    }));
      }
    }
  };
  peon_.request(readers_.at(partition), ReadBatch{taken_.at(partition)}, whileConnected(answered), kLongPoll);
}

std::vector<MessageBatch> TopicFeed::take() {
  for (const auto& batch : arrived_) {
    taken_[batch.partition] = batch.to;
    askForBatch(batch.partition);
  }
  return std::exchange(arrived_, {});
}

std::vector<std::string> TopicFeed::problems() const {
  std::vector<std::string> problems;
  if (topicProblem_) {
    problems.push_back(*topicProblem_);
  }
  for (const auto& [partition, problem] : readProblems_) {
    problems.push_back(problem);
  }
  return problems;
}

}  // namespace henge
