#include "ingest/build/generation_layout.hpp"

#include "ingest/build/inventory.hpp"
#include "ingest/spec/data_schema.hpp"

namespace henge {
namespace {

/// Each segment's entry in the catalog lists its columns, and all of a generation's are in one record.
constexpr std::size_t kMaxColumnListBytes = 32 * kMiB;
constexpr std::size_t kBytesPerListedColumn = 64;

/// The last cuts all the years that an event may have into about ten chunks.
constexpr std::array kCoarserPeriods{Period{.exact = 1h},     Period{.days = 1},     Period{.months = 1},
                                     Period{.months = 12},    Period{.months = 120}, Period{.months = 1200},
                                     Period{.months = 12'000}};

struct SharedColumns {
  std::span<const Part> parts;
  std::set<std::string_view> names{};

  [[nodiscard]] bool hasRoomFor(const Table& table) const {
    const auto added = std::ranges::count_if(
        table.columns, [&](const auto& column) { return !names.contains(column.name); });
    return added == 0 || names.size() + static_cast<std::size_t>(added) <= DataSchema::kMaxColumns;
  }

  [[nodiscard]] std::size_t listBytes() const {
    std::size_t bytes = 0;
    for (const auto name : names) {
      bytes += name.size() + kBytesPerListedColumn;
    }
    return bytes;
  }
};

/// Where the events' keys are data, each part brings new columns, and every row would be padded with all.
std::vector<SharedColumns> cutByColumns(std::span<const Part> parts) {
  std::vector<SharedColumns> runs;
  for (const auto& part : parts) {
    if (runs.empty() || !runs.back().hasRoomFor(part.table)) {
      runs.push_back({{&part, 0}});
    }
    auto& run = runs.back();
    run.parts = {run.parts.data(), run.parts.size() + 1};
    for (const auto& column : part.table.columns) {
      run.names.insert(column.name);
    }
  }
  return runs;
}

bool spansMoreChunks(std::span<const Part> parts, const Granularity& granularity, std::size_t limit) {
  const TimeBuckets buckets(granularity);
  std::set<Interval> chunks;
  return std::ranges::any_of(parts, [&](const Part& part) {
    return std::ranges::any_of(chunksOf(part.table, buckets, UINT64_MAX), [&](const ChunkRows& rows) {
      chunks.insert(rows.chunk);
      return chunks.size() > limit;
    });
  });
}

Granularity coarsen(Granularity granularity, std::span<const Part> parts, std::size_t maxChunks) {
  for (const auto& period : kCoarserPeriods) {
    if (period.meanLength() <= granularity.meanLength()) {
      continue;
    }
    if (!spansMoreChunks(parts, granularity, maxChunks)) {
      break;
    }
    granularity = {.period = period, .timeZone = granularity.timeZone};
  }
  return granularity;
}

}  // namespace

std::vector<PartRun> layOutGeneration(std::span<const Part> parts, const Granularity& wanted) {
  const auto cut = cutByColumns(parts);
  std::vector<PartRun> runs;
  for (const auto& run : cut) {
    const auto chunks = std::min(kMaxChunksOfGeneration, kMaxColumnListBytes / run.listBytes()) / cut.size();
    runs.push_back({run.parts, coarsen(wanted, run.parts, std::max<std::size_t>(chunks, 1))});
  }
  return runs;
}

}  // namespace henge
