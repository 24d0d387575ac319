// The clients that fetch from one cluster, and which partition is on which.
//
// A client has one fetch out to a broker, for those partitions whose queue has room. One that was left out
// waits until that fetch ends, which among idle partitions takes the whole long poll. So there are two paces:
// most partitions have short queues and long polls, which cost little memory and no CPU, and the few that
// get many messages have long queues and short polls.
#pragma once

#include <set>

#include "base/executor.hpp"
#include "ingest/kafka/handle.hpp"
#include "ingest/stream/message_batch.hpp"

namespace henge {

struct FetchPace {
  /// A partition is not fetched while its queue holds either.
  std::size_t queueBytes;
  std::size_t queueMessages;
  std::size_t fetchBytes;
  Millis longPoll;
  /// How many of a cluster's partitions may have this pace.
  std::size_t maxPartitions;
};

inline constexpr FetchPace kQuietPace{256'000, 2000, 256'000, 200ms, SIZE_MAX};
inline constexpr FetchPace kBusyPace{3'000'000, 15'000, 1'000'000, 10ms, 16};

/// Shares `object`, and has the executor destroy it after its last use.
template <class T>
std::shared_ptr<T> closedBy(Executor& executor, std::shared_ptr<T> object) {
  auto* const pointer = object.get();
  return {pointer, [&executor, object = std::move(object)](T*) mutable {
            executor.submit([object = std::move(object)] {});
          }};
}

/// Thread-safe.
class Fetchers : public std::enable_shared_from_this<Fetchers> {
 public:
  Fetchers(KafkaProperties properties, Executor& closer)
      : properties_(std::move(properties)), closer_(closer) {}

  /// A client on which the holder alone may consume that partition, since a client can do so only once.
  /// Null if the pace has no room.
  std::shared_ptr<const KafkaHandle> lease(const Partition& partition, const FetchPace& pace);

 private:
  struct Fetcher {
    const FetchPace* pace;
    std::shared_ptr<const KafkaHandle> client;
    std::set<Partition> partitions{};
  };

  [[nodiscard]] std::shared_ptr<const KafkaHandle> makeClient(const FetchPace& pace) const;
  void release(const KafkaHandle* client, const Partition& partition);

  KafkaProperties properties_;
  Executor& closer_;
  std::mutex mutex_;
  std::vector<Fetcher> fetchers_;
};

}  // namespace henge
