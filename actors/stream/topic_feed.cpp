#include "actors/stream/topic_feed.hpp"

#include "actors/stream/partition_reader.hpp"
#include "base/log.hpp"
#include "ingest/stream/stream_ingest.hpp"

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

TopicFeed::TopicFeed(const PeonSetting& setting, Replica& replica, StreamEntry stream, bool isResumed,
                     std::function<void()> changed)
    : setting_(setting),
      replica_(replica),
      stream_(std::move(stream)),
      inherited_(stream_.offsets),
      unreadSince_(stream_.unreadSince),
      catchUp_(isResumed || setting.order.supervisor.suspended ? Offsets() : inherited_),
      changed_(std::move(changed)),
      taken_(replica.open().to) {}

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
      [client = client_, source = source_, stream = stream_, groups = setting_.order.supervisor.groups,
       inherited = firstEnds_ ? Offsets() : inherited_] {
        return Survey{findNewPartitions(*client, source, stream, groups), client->clusterId(),
                      findEnds(*client, source.topic, inherited)};
      },
      whileConnected([this](Result<Survey> found) {
        peon_.after(found.ok() ? kDiscoveryPeriod : Actor::kRetryPause,
                    whileConnected([this] { findPartitions(); }));
        found.ok() ? adopt(std::move(found.value())) : noteTopicProblem(found.error());
      }));
}

void TopicFeed::adopt(Survey survey) {
  const auto stored = stream_.clusters.find(source_.topic);
  if (survey.cluster && stored != stream_.clusters.end() && stored->second != *survey.cluster) {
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
  if (survey.cluster && stored == stream_.clusters.end()) {
    newClusters[source_.topic] = *survey.cluster;
  }
  survey.newStarts.empty() && newClusters.empty() && stream_.subscriptions.contains(source_.topic)
      ? startReaders()
      : addPartitions(survey.newStarts, newClusters);
}

void TopicFeed::noteTopicProblem(const Error& error) {
  if (std::exchange(topicProblem_, error.what()) != error.what()) {
    log::warning("Supervisor [{}]: {}", setting_.name(), error.what());
  }
}

void TopicFeed::addPartitions(const Offsets& starts, const ClusterIds& clusters) {
  peon_.request(
      setting_.order.metadata,
      services_.commitOf(AddPartitions{stream_.key, stream_.epoch, starts, clusters, source_.topic}),
      whileConnected([this](Result<Record> record) {
        if (!record.ok()) {
          noteTopicProblem(record.error());
          return;
        }
        // The catalog's, which differ from those asked for if an earlier answer was lost.
        stream_ = record.value().streams.at(0);
        taken_.insert(stream_.offsets.begin(), stream_.offsets.end());
        replica_.addStarts(stream_.offsets);
        startReaders();
      }));
}

void TopicFeed::startReaders() {
  for (const auto& [partition, offset] : taken_) {
    if (!setting_.order.supervisor.suspended && partition.topic == source_.topic &&
        !readers_.contains(partition)) {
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
        log::warning("Supervisor [{}]: {}", setting_.name(), batch.error().what());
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

/// An earlier leader may have shown these events to queries, so they must not be too late now. It read them
/// after Kafka took them, and after it had sealed what the catalog has.
void TopicFeed::stampArrival(MessageBatch& batch) const {
  const auto now = setting_.time();
  batch.earliestArrival = batch.latestArrival = now;
  const auto endsLater = [&](const Offsets& ends) {
    return ends.contains(batch.partition) && ends.at(batch.partition) > batch.from;
  };
  if (firstEnds_ ? endsLater(*firstEnds_) : inherited_.contains(batch.partition)) {
    for (const auto& message : batch.messages) {
      batch.earliestArrival = std::min(batch.earliestArrival, std::max(message.time, unreadSince_));
    }
  }
}

std::vector<MessageBatch> TopicFeed::take() {
  for (auto& batch : arrived_) {
    stampArrival(batch);
    taken_[batch.partition] = batch.to;
    askForBatch(batch.partition);
  }
  return std::exchange(arrived_, {});
}

bool TopicFeed::isCatchingUp() {
  catchUp_.update(replica_.open().to, firstEnds_, peon_.now());
  return catchUp_.isBehind();
}

void TopicFeed::describe(StreamProgress& progress) const {
  if (topicProblem_) {
    progress.problems.push_back(*topicProblem_);
  }
  for (const auto& [partition, problem] : readProblems_) {
    progress.problems.push_back(problem);
  }
}

}  // namespace henge
