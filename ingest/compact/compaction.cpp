#include "ingest/compact/compaction.hpp"

#include <atomic>

#include "base/iso_time.hpp"
#include "base/text.hpp"
#include "ingest/build/fetch_segment.hpp"
#include "ingest/build/inventory.hpp"
#include "ingest/build/part_store.hpp"
#include "ingest/compact/reshape.hpp"

namespace henge {
namespace {

/// A piece as it is read, reshaped, and sorted.
constexpr std::size_t kPieceCopies = 3;
/// About what a sketch of one value takes while it is made.
constexpr std::size_t kBytesPerNewMetric = 256;

/// One that has the interval as a bucket.
Granularity granularityOfChunk(const Interval& interval) {
  if (interval == kEternity) {
    return {};
  }
  return {.period = Period{.exact = interval.end - interval.start}, .origin = interval.start};
}

/// A wide segment must not stretch the narrow ones that it overlaps past the task's interval, where retention
/// by that interval would no longer find them.
Interval newIntervalOf(const TimeChunk& chunk, const CompactSpec& spec) {
  const bool joinsIntervals =
      !spec.settings.segmentGranularity && std::ranges::any_of(chunk.segments, [&](const auto* segment) {
        return segment->interval != chunk.interval;
      });
  const auto within = intersect({chunk.interval}, spec.input.intervals);
  return joinsIntervals && within.size() == 1 ? within[0] : chunk.interval;
}

void checkQueryGranularity(const Interval& chunk, const CompactSettings& settings) {
  if (!settings.queryGranularity || settings.segmentGranularity || chunk == kEternity) {
    return;
  }
  const auto bucket = TimeBuckets(*settings.queryGranularity).bucketOf(chunk.start);
  if (bucket.end - bucket.start > chunk.end - chunk.start) {
    fail(ErrorKind::InvalidInput,
         "queryGranularity is coarser than the segments of [{}]; give a segmentGranularity as well",
         formatInterval(chunk));
  }
}

class Compaction {
 public:
  Compaction(const CompactSpec& spec, Version version, const IngestContext& context, LoadOutcome& outcome)
      : spec_(spec), settings_(spec.settings), context_(context), outcome_(outcome), numbering_{version} {}

  void compact(const TimeChunk& chunk) {
    const auto layoutOf = [&](const SegmentEntry& segment) { return layoutAfter(settings_, segment); };
    const auto families = familiesOf(chunk.segments, layoutOf, Rollups::Join);
    context_.report({.phase = "compacting",
                     .note = fmt::format("Compacting {} of {}", counted(chunk.segments.size(), "segment"),
                                         formatInterval(chunk.interval))});
    if (families.size() > 1) {
      context_.report(
          {.note = fmt::format("They are kept in {} groups, because a column's type or aggregator "
                               "differs; dimensionsSpec and metricsSpec can make them agree",
                               families.size())});
    }
    for (const auto& family : families) {
      rewrite(family, chunk.interval);
    }
    // Without a segmentGranularity no time chunk is new, so there is no limit.
    if (settings_.segmentGranularity) {
      checkTimeChunks(numbering_.partitions.size(),
                      settings_.tuning.maxTimeChunks.value_or(context_.maxTimeChunks));
    }
  }

 private:
  void rewrite(const SegmentFamily& family, const Interval& chunk) {
    const DataSchema schema{
        .datasource = spec_.input.datasource,
        .rollup = family.layout.rollup,
        .segmentGranularity = settings_.segmentGranularity.value_or(granularityOfChunk(chunk))};
    const Reshaper reshaper(settings_, family.layout, schema.segmentGranularity);
    PartStore store(schema, settings_.tuning, context_);
    for (const auto* segment : family.segments) {
      read(*segment, chunk, family.layout, [&](std::uint64_t place, Table piece) {
        auto rows = reshaper.reshape(std::move(piece), *segment);
        const auto kept = rows.rows;
        if (kept > 0) {
          store.add(place, std::move(rows));
        }
        return kept;
      });
    }
    for (auto& entry : store.build(numbering_)) {
      entry.compactedAs = fingerprint_;
      outcome_.segments.push_back(std::move(entry));
    }
  }

  /// Gives `take` the segment's visible rows in the chunk, on all cores. It returns how many it kept.
  void read(const SegmentEntry& segment, const Interval& chunk, const RowLayout& layout,
            const std::function<std::size_t(std::uint64_t place, Table piece)>& take) {
    context_.work.throwIfStopped();
    const auto table = fetchSegment(segment.file, context_);
    const auto rowBytes = (table.decodedBytes() / std::max<std::size_t>(1, table.rows)) +
                          (sizeof(std::int64_t) * (layout.dimensions.size() + layout.rollup.metrics.size())) +
                          (settings_.metrics ? settings_.metrics->size() * kBytesPerNewMetric : 0) + 1;
    const auto pieces = piecesOf(table, intersect(segment.visible(), {chunk}), rowBytes);
    const auto firstPlace = std::exchange(places_, places_ + pieces.size());
    std::atomic<std::uint64_t> rowsRead = 0;
    std::atomic<std::uint64_t> rowsKept = 0;
    parallelFor(context_.work.executor, pieces.size(), [&](std::size_t index, std::size_t /*lane*/) {
      context_.work.throwIfStopped();
      const auto& range = pieces[index];
      const Reservation memory(context_.work.memory, "Compaction", kPieceCopies * rowBytes * range.size());
      rowsKept += take(firstPlace + index, copyRows(table, sequence(range.size(), range.begin)));
      rowsRead += range.size();
    });
    const auto bytes = opened_.insert(segment.file.id).second ? segment.file.bytes : 0;
    const RowReport report{.processed = rowsKept, .thrownAway = rowsRead - rowsKept, .bytes = bytes};
    outcome_.rows.add(report);
    context_.report({.bytesRead = bytes, .rows = report});
  }

  [[nodiscard]] std::vector<Range> piecesOf(const Table& table, const Intervals& parts,
                                            std::size_t rowBytes) const {
    const auto bytes = context_.memoryShare() / kPieceCopies / context_.work.executor.lanes();
    const auto most = static_cast<std::uint32_t>(std::clamp<std::size_t>(bytes / rowBytes, 1, kMiB));
    std::vector<Range> pieces;
    for (const auto& part : parts) {
      const auto rows = rowsWithin(table, part);
      for (auto begin = rows.begin; begin < rows.end; begin += most) {
        pieces.push_back({begin, std::min(rows.end, begin + most)});
      }
    }
    return pieces;
  }

  const CompactSpec& spec_;
  const CompactSettings& settings_;
  const IngestContext& context_;
  LoadOutcome& outcome_;
  std::uint32_t fingerprint_ = settings_.fingerprint();
  SegmentNumbering numbering_;
  std::uint64_t places_ = 0;
  /// A segment may be read for several chunks, and counts once.
  std::set<SegmentId> opened_;
};

}  // namespace

void runCompaction(const CompactSpec& spec, const LoadOrder& order, const IngestContext& context,
                   LoadOutcome& outcome) {
  if (order.inputs.empty()) {
    fail(ErrorKind::NotFound, "Datasource [{}] has no segments in [{}]", spec.input.datasource,
         formatInterval(spec.input.intervals.at(0)));
  }
  std::vector<const SegmentEntry*> inputs;
  std::uint64_t bytes = 0;
  for (const auto& input : order.inputs) {
    // What does not fit the settings fails before any work is done.
    std::ignore = layoutAfter(spec.settings, input);
    inputs.push_back(&input);
    bytes += input.file.bytes;
  }
  checkNamedColumns(spec, order.inputs);
  auto chunks = timeChunksOf(inputs, spec.settings.segmentGranularity);
  for (auto& chunk : chunks) {
    chunk.interval = newIntervalOf(chunk, spec);
    checkQueryGranularity(chunk.interval, spec.settings);
  }
  context.report({.bytesFound = bytes});
  Compaction compaction(spec, order.attempt, context, outcome);
  for (const auto& chunk : chunks) {
    compaction.compact(chunk);
  }
}

}  // namespace henge
