// Runs a plan on stored segments, and reuses what its aggregation gave for each of them in earlier queries.
#pragma once

#include <atomic>

#include "query/cache/blob_cache.hpp"
#include "query/engine/execution.hpp"

namespace henge {

/// The partial aggregates of a node's segments. Thread-safe.
struct PartialCache {
  explicit PartialCache(MemoryBudget& memory) : entries(memory) {}

  BlobCache entries;
  std::atomic<std::uint64_t> hits = 0;
  std::atomic<std::uint64_t> misses = 0;
};

struct NamedSource {
  /// Stands for the table's contents.
  std::string name;
  SourceTable source;
};

/// One thread at a time may use it.
class SegmentwiseExecution {
 public:
  struct Caching {
    std::shared_ptr<PartialCache> cache;
    CacheUse use;
    /// Of those that the plan names.
    Digest lookups;
  };

  /// Whether the plan aggregates the rows of its scan.
  static bool suits(const Plan& plan);

  /// The plan must suit. Does no work yet.
  SegmentwiseExecution(Plan plan, QueryState state, std::vector<NamedSource> segments, Caching caching);

  Chunk nextChunk();

 private:
  /// What the aggregation's partial phase gives next, for any of the segments.
  Chunk nextPartial();
  /// Null if the segment is left to be read with the rest.
  std::optional<Chunk> readAlone(const NamedSource& segment);
  [[nodiscard]] Digest keyOf(const NamedSource& segment, std::span<const Range> rows) const;

  QueryState state_;
  Caching caching_;
  std::vector<NamedSource> segments_;
  std::size_t nextSegment_ = 0;
  Plan partial_;
  Digest partialDigest_;
  /// Whether its states tell where in the query's order their segment came.
  bool readsOrder_ = false;
  bool cachingPays_ = true;
  std::vector<SourceTable> rest_;
  std::optional<Interval> extent_;
  std::optional<Execution> reading_;
  std::optional<Execution> remainder_;
};

}  // namespace henge
