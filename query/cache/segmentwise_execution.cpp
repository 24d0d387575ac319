#include "query/cache/segmentwise_execution.hpp"

#include <array>

#include "query/aggregate/aggregator.hpp"
#include "query/cache/cached_form.hpp"
#include "query/engine/scan.hpp"
#include "query/plan/distribute.hpp"

namespace henge {
namespace {

/// A cached group has to be decoded and merged by its texts, so it must stand for several rows to save work.
constexpr std::size_t kLeastRowsPerCachedGroup = 8;

/// Each segment takes the place of a server.
DistributedPlan splitAtSegments(Plan plan) {
  constexpr std::array<std::size_t, 1> kSeveral{2};
  return distribute(std::move(plan), kSeveral);
}

/// A key has the rows that the intervals pick instead, so a window that slides still finds its segments.
Plan withoutIntervals(Plan plan) {
  auto* leaf = &plan;
  while (!leaf->inputs.empty()) {
    leaf = &leaf->inputs.front();
  }
  std::get<Scan>(leaf->step).intervals.clear();
  return plan;
}

bool isWorthCaching(const Chunk& partial, std::span<const Range> ranges) {
  std::size_t groups = 0;
  for (const auto& rows : partial.rows) {
    groups += rows.table.rows;
  }
  std::size_t rowsRead = 0;
  for (const auto range : ranges) {
    rowsRead += range.size();
  }
  return groups <= std::max<std::size_t>(1, rowsRead / kLeastRowsPerCachedGroup);
}

}  // namespace

bool SegmentwiseExecution::suits(const Plan& plan) {
  return splitAtSegments(plan).fragments.at(0).is<Aggregate>();
}

SegmentwiseExecution::SegmentwiseExecution(Plan plan, QueryState state, std::vector<NamedSource> segments,
                                           Caching caching)
    : state_(std::move(state)), caching_(std::move(caching)), segments_(std::move(segments)) {
  auto [fragments, remainder] = splitAtSegments(std::move(plan));
  partial_ = std::move(fragments.at(0));
  partialDigest_ = digestOfPlan(withoutIntervals(partial_));
  readsOrder_ = readsOrder(*partial_.as<Aggregate>());
  for (const auto& segment : segments_) {
    extent_ = hull(extent_, extentOf({&segment.source, 1}));
  }
  remainder_.emplace(std::move(remainder), state_, std::vector<SourceTable>(), std::vector<std::uint32_t>{0});
}

Chunk SegmentwiseExecution::nextChunk() {
  while (true) {
    if (remainder_->wantsFrom(0)) {
      auto rows = nextPartial().rows;
      const bool last = nextSegment_ == segments_.size() && rest_.empty() && !reading_;
      remainder_->receive(0, {std::move(rows), extent_, last});
    }
    if (auto chunk = remainder_->nextChunk(); chunk.last || !chunk.rows.empty()) {
      return chunk;
    }
  }
}

Chunk SegmentwiseExecution::nextPartial() {
  while (!reading_ && nextSegment_ < segments_.size()) {
    state_.context.throwIfStopped();
    const auto& segment = segments_[nextSegment_++];
    if (auto partial = readAlone(segment)) {
      return std::move(*partial);
    }
    rest_.push_back(segment.source);
  }
  if (!reading_) {
    reading_.emplace(partial_, state_, std::exchange(rest_, {}));
  }
  auto partial = reading_->nextChunk();
  if (partial.last) {
    reading_.reset();
  }
  return partial;
}

std::optional<Chunk> SegmentwiseExecution::readAlone(const NamedSource& segment) {
  auto& cache = *caching_.cache;
  const auto ranges = rowsToScan(segment.source, scansOf(partial_).front()->intervals);
  const auto key = keyOf(segment, ranges);
  // An empty entry records that this was not worth caching.
  const auto cached = caching_.use.reads ? cache.entries.get(key) : std::nullopt;
  if (cached && cached->size() > 0) {
    ++cache.hits;
    return decodeFromCache(*cached);
  }
  cache.misses += caching_.use.reads ? 1 : 0;
  if (cached || !caching_.use.writes || !cachingPays_) {
    return std::nullopt;
  }
  auto partial = reading_.emplace(partial_, state_, std::vector{segment.source}).nextChunk();
  const auto encoded = isWorthCaching(partial, ranges) ? encodeForCache(partial) : std::nullopt;
  cache.entries.put(key, encoded.value_or(Blob()));
  if (partial.last) {
    reading_.reset();
  }
  // This one has very many groups, and the others are likely alike. Together they need no merging by text.
  cachingPays_ = partial.last;
  return partial;
}

Digest SegmentwiseExecution::keyOf(const NamedSource& segment, std::span<const Range> rows) const {
  ByteWriter key;
  key.sized(partialDigest_.value);
  key.sized(caching_.lookups.value);
  key.sized(segment.name);
  key.varint(readsOrder_ ? segment.source.origin : 0);
  key.raw(asBytes(rows));
  return digestOf(key.bytes());
}

}  // namespace henge
