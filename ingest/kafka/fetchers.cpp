#include "ingest/kafka/fetchers.hpp"

namespace henge {

std::shared_ptr<const KafkaHandle> Fetchers::lease(const Partition& partition, const FetchPace& pace) {
  const std::scoped_lock lock(mutex_);
  std::size_t leased = 0;
  for (const auto& fetcher : fetchers_) {
    leased += fetcher.pace == &pace ? fetcher.partitions.size() : 0;
  }
  if (leased >= pace.maxPartitions) {
    return nullptr;
  }
  const auto found = std::ranges::find_if(fetchers_, [&](const Fetcher& fetcher) {
    return fetcher.pace == &pace && !fetcher.partitions.contains(partition);
  });
  auto& fetcher =
      found != fetchers_.end() ? *found : fetchers_.emplace_back(Fetcher{&pace, makeClient(pace)});
  fetcher.partitions.insert(partition);
  return {fetcher.client.get(), [self = shared_from_this(), partition](const KafkaHandle* client) {
            self->release(client, partition);
          }};
}

std::shared_ptr<const KafkaHandle> Fetchers::makeClient(const FetchPace& pace) const {
  // A partition's further readers need a client each, and hundreds of those must not poll at the full rate.
  // A poll ends when a message comes, so a longer one delays only the partitions that join it.
  const auto peers = std::ranges::count(fetchers_, &pace, &Fetcher::pace);
  const auto longPoll = pace.longPoll * std::clamp<std::int64_t>(peers, 1, 10);
  auto properties = properties_;
  properties.insert({// An offset that Kafka no longer has is lost data, which must not pass in silence.
                     {"auto.offset.reset", "error"},
                     {"enable.auto.commit", "false"},
                     {"enable.auto.offset.store", "false"},
                     // The only sign of the transaction markers at a partition's end.
                     {"enable.partition.eof", "true"},
                     {"check.crcs", "true"},
                     {"fetch.error.backoff.ms", "100"},
                     {"fetch.max.bytes", "16000000"},
                     // A larger answer closes the connection and is asked for again, which would hold up all
                     // of the broker's partitions in silence.
                     {"receive.message.max.bytes", std::to_string(INT32_MAX)},
                     {"queued.max.messages.kbytes", std::to_string(pace.queueBytes / 1000)},
                     {"queued.min.messages", std::to_string(pace.queueMessages)},
                     {"max.partition.fetch.bytes", std::to_string(pace.fetchBytes)},
                     {"fetch.wait.max.ms", std::to_string(longPoll.count())}});
  return closedBy(closer_, std::make_shared<const KafkaHandle>(RD_KAFKA_CONSUMER, properties));
}

void Fetchers::release(const KafkaHandle* client, const Partition& partition) {
  const std::scoped_lock lock(mutex_);
  const auto fetcher =
      std::ranges::find(fetchers_, client, [](const Fetcher& one) { return one.client.get(); });
  fetcher->partitions.erase(partition);
  if (fetcher->partitions.empty()) {
    fetchers_.erase(fetcher);
  }
}

}  // namespace henge
