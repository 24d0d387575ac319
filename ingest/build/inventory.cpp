#include "ingest/build/inventory.hpp"

#include "query/expression/cast.hpp"
#include "query/order/concatenate.hpp"

namespace henge {
namespace {

bool holdsWideLongs(const Column& column) {
  constexpr std::int64_t kLargestExact = std::int64_t{1} << 53;
  const auto bounds = column.longBounds();
  return bounds && (bounds->least < -kLargestExact || bounds->most > kLargestExact);
}

}  // namespace

void checkTimeChunks(std::uint64_t count, std::uint64_t limit, std::string_view subject) {
  if (count > limit) {
    fail(ErrorKind::ResourceLimit,
         "{} more than {} time chunks, which is the limit for one task. Use a coarser segmentGranularity (in "
         "SQL, PARTITIONED BY), load less time in each task, or raise maxTimeChunks in the task's context",
         subject, limit);
  }
}

std::vector<ChunkRows> chunksOf(const Table& table, const TimeBuckets& buckets, std::uint64_t limit) {
  const auto times = table.find(kTimeColumn)->readAll().longs;
  std::vector<ChunkRows> chunks;
  for (std::uint32_t row = 0; row < table.rows; row = chunks.back().rows.end) {
    const auto chunk = buckets.bucketOf(fromMillis(times[row]));
    const auto end = std::lower_bound(times.begin() + row + 1, times.end(), toMillis(chunk.end));
    chunks.push_back({chunk, {row, static_cast<std::uint32_t>(end - times.begin())}});
    checkTimeChunks(chunks.size(), limit);
  }
  return chunks;
}

void Inventory::add(const Table& table, std::span<const ChunkRows> itsChunks, std::size_t bytesPerRow,
                    const RollupSpec& rollup, std::uint64_t maxChunks) {
  for (const auto& [chunk, rows] : itsChunks) {
    chunks[chunk] += {rows.size(), rows.size() * bytesPerRow};
  }
  checkTimeChunks(chunks.size(), maxChunks);
  for (const auto& [name, column] : table.columns) {
    if (name == kTimeColumn || rollup.findMetric(name) != nullptr) {
      continue;
    }
    if (auto& type = types[name]; !isOnlyNullText(*column)) {
      const auto common = commonType(type.value_or(column->type()), column->type());
      if (holdsWideLongs(*column)) {
        withWideLongs.insert(name);
      }
      type = isFloating(common) && withWideLongs.contains(name) ? ValueType::String : common;
    }
  }
}

}  // namespace henge
