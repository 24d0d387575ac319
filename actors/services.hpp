// What the roles of one node share. All of it is thread-safe, and outlives them.
#pragma once

#include "actors/runtime/runtime.hpp"
#include "ingest/build/part.hpp"
#include "ingest/kafka/client.hpp"
#include "query/aggregate/common_ids.hpp"

namespace henge {

struct Services {
  Runtime& runtime;
  MemoryBudget& memory;
  FileSystem& files;
  DeepStorage& deepStorage;
  Random& random;
  CommonIdCache& idCache;
  KafkaConnector connectToKafka;
  Path spillFolder;
  std::uint64_t maxTimeChunks = IngestContext::kDefaultMaxTimeChunks;
  /// Between the rounds of retention, collection and automatic compaction.
  Millis upkeepPeriod = 30s;
  /// From the record that retires a file until it may be deleted.
  Millis collectionGrace = 10min;
  /// How long a lost historical's segments wait for it.
  Millis segmentLifetime = 1min;
  /// May be null.
  Ref<ChronicleProtocol> chronicle{};
  /// Set in the copy that an elected overlord gives its actors, so that a deposed one commits nothing.
  Position overlordTerm{};

  [[nodiscard]] IngestContext ingestion(std::stop_token cancellation) const {
    return {{memory, runtime.compute(), runtime.clock(), SteadyTime::max(), std::move(cancellation)},
            files,
            spillFolder,
            deepStorage,
            maxTimeChunks};
  }

  /// Gives them the present time.
  void note(Actor& witness, std::vector<ClusterEvent> events) const {
    for (auto& event : events) {
      event.time = runtime.clock().now();
    }
    if (chronicle && !events.empty()) {
      witness.notify(chronicle, NoteEvents{std::move(events)});
    }
  }

  /// With an id of its own, so that sending it again is safe.
  [[nodiscard]] Commit commitOf(Change change) const {
    return {{{fmt::format("{:016x}{:016x}", random.next(), random.next())},
             std::move(change),
             overlordTerm,
             runtime.clock().now()}};
  }
};

/// Cancels the work that was given its token when its owner goes.
class WorkScope {
 public:
  WorkScope() = default;
  explicit WorkScope(std::stop_source source) : source_(std::move(source)) {}
  WorkScope(const WorkScope&) = delete;
  WorkScope& operator=(const WorkScope&) = delete;
  ~WorkScope() { source_.request_stop(); }

  [[nodiscard]] std::stop_token token() const { return source_.get_token(); }

 private:
  std::stop_source source_;
};

}  // namespace henge
