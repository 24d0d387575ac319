#include "ingest/build/segment_builder.hpp"

#include <atomic>

#include "base/codec.hpp"
#include "base/iso_time.hpp"
#include "ingest/build/row_merger.hpp"
#include "query/order/row_sorter.hpp"
#include "segment/segment_writer.hpp"

namespace henge {
namespace {

constexpr std::size_t kMaxBuckets = 20'000;
constexpr std::size_t kMaxRowsPerMerge = 5'000'000;

/// Rows of one time bucket that are sorted together.
struct Merge {
  Interval bucket;
  std::vector<std::pair<const Part*, Range>> slices{};
  std::size_t rows = 0;
  std::size_t bytes = 0;
  std::uint32_t firstPartition = 0;
  std::uint32_t firstFile = 0;
};

std::vector<Merge> planMerges(std::span<const Part> parts, const TimeBuckets& buckets, std::size_t maxBytes) {
  std::map<Interval, std::vector<Merge>> byBucket;
  for (const auto& part : parts) {
    for (std::uint32_t row = 0; row < part.table.rows;) {
      const auto bucket = buckets.bucketOf(timeAt(part.table, row));
      const auto rows = rowsWithin(part.table, bucket);
      const auto bytes = rows.size() * ((part.decodedBytes / part.table.rows) + RowSorter::kBytesPerRow);
      auto& merges = byBucket[bucket];
      if (merges.empty() || merges.back().rows + rows.size() > kMaxRowsPerMerge ||
          merges.back().bytes + bytes > maxBytes) {
        merges.push_back({bucket});
      }
      merges.back().slices.emplace_back(&part, rows);
      merges.back().rows += rows.size();
      merges.back().bytes += bytes;
      row = rows.end;
      if (byBucket.size() > kMaxBuckets) {
        fail(ErrorKind::ResourceLimit,
             "The rows fall into more than {} segments; use a coarser segmentGranularity", kMaxBuckets);
      }
    }
  }
  std::vector<Merge> all;
  for (auto& [bucket, merges] : byBucket) {
    std::ranges::move(merges, std::back_inserter(all));
  }
  return all;
}

std::size_t segmentsFor(std::size_t rows, const Tuning& tuning) {
  return ((rows - 1) / tuning.maxRowsPerSegment) + 1;
}

/// In Druid's shape. The key leaves the datasource out, because a version is unique and a name can be
/// anything.
SegmentFile nameSegment(const std::string& datasource, const Merge& merge, Version version,
                        std::uint32_t number) {
  const auto partition = merge.firstPartition + number;
  return {
      {fmt::format("{}_{}_{}_{}{}", datasource, formatTime(merge.bucket.start), formatTime(merge.bucket.end),
                   formatTime(version.value), partition == 0 ? "" : fmt::format("_{}", partition))},
      fmt::format("segments/{}/{}.henge", toMillis(version.value), merge.firstFile + number)};
}

std::vector<SegmentEntry> runMerge(const Merge& merge, const DataSchema& schema, const Tuning& tuning,
                                   Version version, const IngestContext& context) {
  const Reservation memory(context.work.memory, "Merging segments", merge.bytes);
  std::vector<Table> tables;
  tables.reserve(merge.slices.size());
  for (const auto& [part, rows] : merge.slices) {
    tables.push_back(rows.size() == part->table.rows ? part->table
                                                     : part->table.take(sequence(rows.size(), rows.begin)));
  }
  const RowMerger merger(std::move(tables), schema.rollup);

  std::vector<SegmentEntry> entries;
  std::vector<SegmentWriter> writers;
  for (std::uint32_t number = 0; number < segmentsFor(merger.rows(), tuning); ++number) {
    entries.push_back(
        {.file = nameSegment(schema.datasource, merge, version, number),
         .datasource = schema.datasource,
         .interval = merge.bucket,
         .rows = std::min(tuning.maxRowsPerSegment, merger.rows() - (number * tuning.maxRowsPerSegment)),
         .rollup = schema.rollup});
    writers.emplace_back(entries.back().file.id.value, entries.back().rows, SegmentWriter::Bitmaps::Build);
  }
  for (const auto& name : merger.names()) {
    context.work.throwIfStopped();
    const auto whole = merger.column(name);
    for (std::size_t at = 0; at < entries.size(); ++at) {
      const auto column = entries.size() == 1
                              ? whole
                              : copyRows(*whole, sequence(entries[at].rows, at * tuning.maxRowsPerSegment));
      writers[at].add(name, *column);
      entries[at].columns.emplace_back(name, column->shape());
    }
  }
  for (std::size_t at = 0; at < entries.size(); ++at) {
    context.work.throwIfStopped();
    const auto bytes = writers[at].finish(codec::encode(SegmentDescription{merge.bucket, schema.rollup}));
    auto& file = entries[at].file;
    file.bytes = bytes.size();
    file.checksum = checksum(bytes);
    if (!context.deepStorage.create(file.key, bytes)) {
      fail(ErrorKind::Conflict, "[{}] already exists in deep storage [{}]", file.key,
           context.deepStorage.location());
    }
  }
  return entries;
}

}  // namespace

std::vector<SegmentEntry> buildSegments(std::span<const Part> parts, const DataSchema& schema,
                                        const Tuning& tuning, SegmentNumbering& numbering,
                                        const IngestContext& context) {
  const auto& work = context.work;
  auto merges = planMerges(parts, TimeBuckets(schema.segmentGranularity), 2 * context.memoryShare());
  std::size_t largestBytes = 1;
  for (auto& merge : merges) {
    const auto most = static_cast<std::uint32_t>(segmentsFor(merge.rows, tuning));
    auto& partitions = numbering.partitions[merge.bucket];
    merge.firstPartition = std::exchange(partitions, partitions + most);
    merge.firstFile = std::exchange(numbering.files, numbering.files + most);
    largestBytes = std::max(largestBytes, merge.bytes);
  }
  std::vector<std::vector<SegmentEntry>> built(merges.size());
  std::atomic<std::size_t> next = 0;
  const auto lanes =
      std::min({work.executor.lanes(), merges.size(), 4 * context.memoryShare() / largestBytes});
  runLanes(work.executor, lanes, [&](std::size_t /*lane*/) {
    const auto index = next++;
    if (index < merges.size()) {
      built[index] = runMerge(merges[index], schema, tuning, numbering.version, context);
    }
    return index + 1 < merges.size();
  });
  std::vector<SegmentEntry> entries;
  for (auto& some : built) {
    std::ranges::move(some, std::back_inserter(entries));
  }
  return entries;
}

}  // namespace henge
