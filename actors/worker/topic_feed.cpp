#include "actors/worker/topic_feed.hpp"

#include "actors/worker/partition_reader.hpp"
#include "base/log.hpp"
#include "ingest/stream_ingest.hpp"

namespace henge {
namespace {

constexpr Millis kDiscoveryPeriod = 5s;
constexpr Millis kReconnectPause = 10s;

}  // namespace

TopicFeed::TopicFeed(Actor& peon, const Services& services, const StartStream& order, KafkaSource source,
                     std::function<void()> changed)
    : peon_(peon),
      services_(services),
      order_(order),
      source_(std::move(source)),
      changed_(std::move(changed)),
      starts_(order.stream.offsets),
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
      [client = client_, source = source_, known = starts_] {
        return findNewPartitions(*client, source, known);
      },
      whileConnected([this](Result<Offsets> found) {
        if (found.ok()) {
          topicProblem_.reset();
          found.value().empty() ? startReaders() : addPartitions(found.value());
        } else {
          noteTopicProblem(found.error());
        }
        peon_.after(found.ok() ? kDiscoveryPeriod : Actor::kRetryPause,
                    whileConnected([this] { findPartitions(); }));
      }));
}

void TopicFeed::noteTopicProblem(const Error& error) {
  if (std::exchange(topicProblem_, error.what()) != error.what()) {
    log::warning("Supervisor [{}]: {}", order_.stream.key.supervisor.value, error.what());
  }
}

void TopicFeed::addPartitions(const Offsets& starts) {
  peon_.request(order_.metadata,
                services_.commitOf(AddPartitions{order_.stream.key, order_.stream.epoch, starts}),
                whileConnected([this](Result<Record> record) {
                  if (!record.ok()) {
                    noteTopicProblem(record.error());
                    return;
                  }
                  // The catalog's, which differ from those asked for if an earlier answer was lost.
                  const auto& offsets = record.value().streams.at(0).offsets;
                  starts_.insert(offsets.begin(), offsets.end());
                  taken_.insert(offsets.begin(), offsets.end());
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
