#include "ingest/build/partitioning.hpp"

#include <cmath>
#include <ranges>

#include "query/aggregators/hashed_column.hpp"
#include "query/order/concatenate.hpp"
#include "query/order/row_sorter.hpp"

namespace henge {
namespace {

/// Of rows that are still too many after being dealt out so often, most have one key.
constexpr std::uint32_t kMaxRollupPasses = 4;
constexpr std::uint64_t kSampledRowsPerRange = 1000;

std::uint64_t hashOfKey(std::string_view bytes) {
  return checksum(bytes);
}

std::uint64_t hashOfWhole(std::int64_t number) {
  return hashOfKey(asBytes(std::span(&std::as_const(number), 1)));
}

/// Numbers that sort as equal must hash alike.
std::uint64_t hashOfFraction(double number) {
  return hashOfWhole(std::isnan(number) ? -1 : std::bit_cast<std::int64_t>(number + 0.0));
}

/// No names stand for the time and all dimensions. Routers of different salts are independent.
PileMerger::Router routeByHash(const PileMerger& merger, std::vector<std::string> names, std::uint32_t count,
                               std::uint32_t salt) {
  if (names.empty()) {
    names.emplace_back(kTimeColumn);
    std::ranges::copy(std::views::keys(merger.types), std::back_inserter(names));
  }
  return [&merger, names = std::move(names), count, salt](const Table& table) {
    static constexpr ValueHasher kHasher{hashOfWhole, hashOfFraction, hashOfKey, false};
    std::vector<ColumnPtr> hashed{constantColumn(std::int64_t{salt}, ValueType::Long, table.rows)};
    for (const auto& name : names) {
      hashed.push_back(hashColumn(merger.keyColumn(table, name), kHasher));
    }
    Buffer<std::uint32_t> destinations(table.rows);
    std::ranges::transform(combineHashes(std::move(hashed))->readAll().longs, destinations.begin(),
                           [&](std::int64_t hash) { return hashOfWhole(hash) % count; });
    return destinations;
  };
}

/// With room for shares that come out uneven.
std::uint32_t sharesThatFit(const Pile& pile, const PileMerger& merger) {
  const auto size = sizeOf(pile);
  return static_cast<std::uint32_t>(
      size.fits(merger.limit) ? 1 : (size + PileSize{size.rows / 4, size.bytes / 4}).sharesOf(merger.limit));
}

void separateKeys(Pile pile, const PileMerger& merger, std::uint32_t pass, std::vector<Pile>& separate) {
  if (const auto count = sharesThatFit(pile, merger); count > 1 && pass <= kMaxRollupPasses) {
    for (auto& share : merger.deal(std::move(pile), count, routeByHash(merger, {}, count, pass))) {
      separateKeys(std::move(share), merger, pass + 1, separate);
    }
  } else if (!pile.empty()) {
    separate.push_back(std::move(pile));
  }
}

/// Afterwards no two rows have one key, so they can be counted and cut anywhere.
Pile rollUpWholly(Pile pile, const PileMerger& merger) {
  std::vector<Pile> separate;
  separateKeys(std::move(pile), merger, 1, separate);
  PieceStore store(merger.context, {UINT64_MAX, merger.context.memoryShare() / 2});
  Pile rolledUp(separate.size());
  merger.mergeEach(separate, [&](std::size_t index, const RowMerger& merged) {
    rolledUp[index] = store.keep(merged.table(), sequence(merged.rows()));
  });
  store.flush();
  return rolledUp;
}

Table keysOf(const Table& table, const std::vector<std::string>& names, const PileMerger& merger) {
  Table keys{table.rows};
  for (const auto& name : names) {
    keys.set(name, merger.keyColumn(table, name));
  }
  return keys;
}

Buffer<std::uint32_t> orderOfKeys(const Table& keys) {
  RowSorter sorter(keys.rows);
  for (const auto& [name, column] : keys.columns) {
    sorter.sortBy(column);
  }
  return sorter.takeOrder();
}

/// The keys at which all ranges but the first begin, from an even sample of the rows.
Table chooseCuts(const Pile& pile, const std::vector<std::string>& names, std::uint32_t count,
                 const PileMerger& merger) {
  const auto size = sizeOf(pile);
  const auto step = std::max(size.rows / kSampledRowsPerRange / count, size.sharesOf(merger.limit));
  std::vector<Table> samples;
  std::uint64_t skipped = 0;
  for (const auto& slice : pile) {
    merger.context.work.throwIfStopped();
    Buffer<std::uint32_t> rows;
    auto row = slice.rows.begin + skipped;
    for (; row < slice.rows.end; row += step) {
      rows.push_back(static_cast<std::uint32_t>(row));
    }
    skipped = row - slice.rows.end;
    samples.push_back(copyRows(keysOf(slice.piece->open(), names, merger), rows));
  }
  const auto sample = concatenate(samples);
  const auto order = orderOfKeys(sample);
  Buffer<std::uint32_t> cuts;
  for (std::uint64_t range = 1; range < count; ++range) {
    cuts.push_back(order[range * order.size() / count]);
  }
  return copyRows(sample, cuts);
}

/// The sort is stable, so a cut comes before the rows that equal it.
Buffer<std::uint32_t> rangesOf(const Table& keys, const Table& cuts) {
  Buffer<std::uint32_t> ranges(keys.rows);
  std::uint32_t passed = 0;
  for (const auto row : orderOfKeys(concatenate(std::array{cuts, keys}))) {
    if (row < cuts.rows) {
      ++passed;
    } else {
      ranges[row - cuts.rows] = passed;
    }
  }
  return ranges;
}

std::vector<Value> keyAt(const Table& keys, std::uint32_t row) {
  std::vector<Value> key;
  for (const auto& [name, column] : keys.columns) {
    const auto cell = column->take({&row, 1});
    if (cell.isNullAt(0) || isArray(cell.type)) {
      key.emplace_back();
    } else if (isNumeric(cell.type)) {
      key.push_back(cell.longs.empty() ? Value(cell.doubles[0]) : Value(cell.longs[0]));
    } else {
      key.emplace_back(std::string((*column->dictionary())[cell.ids[0]]));
    }
  }
  return key;
}

std::vector<ChunkPartition> cutIntoRanges(Pile pile, const std::vector<std::string>& names,
                                          std::uint32_t count, const PileMerger& merger) {
  const auto cuts = chooseCuts(pile, names, count, merger);
  auto piles = merger.deal(std::move(pile), count,
                           [&](const Table& table) { return rangesOf(keysOf(table, names, merger), cuts); });
  std::vector<ChunkPartition> partitions;
  for (std::uint32_t range = 0; range < count; ++range) {
    if (piles[range].empty()) {
      continue;
    }
    PartitionBounds bounds{PartitionBounds::Kind::Range, names,
                           static_cast<std::uint32_t>(partitions.size())};
    if (!partitions.empty()) {
      partitions.back().bounds.end = bounds.start = keyAt(cuts, range - 1);
    }
    partitions.push_back({std::move(piles[range]), std::move(bounds)});
  }
  for (auto& partition : partitions) {
    partition.bounds.count = static_cast<std::uint32_t>(partitions.size());
  }
  return partitions;
}

}  // namespace

std::vector<ChunkPartition> partitionChunk(Pile rows, const Partitioning& partitioning,
                                           const PileMerger& merger) {
  if (merger.rollup.enabled) {
    rows = rollUpWholly(std::move(rows), merger);
  }
  const auto wanted =
      static_cast<std::uint32_t>(sizeOf(rows).sharesOf({partitioning.targetRows, UINT64_MAX}));
  const auto count =
      partitioning.shards > 0 ? partitioning.shards : std::max(wanted, sharesThatFit(rows, merger));
  if (partitioning.kind == PartitionBounds::Kind::Range) {
    return cutIntoRanges(std::move(rows), partitioning.dimensions, count, merger);
  }
  auto piles = merger.deal(std::move(rows), count, routeByHash(merger, partitioning.dimensions, count, 0));
  std::vector<ChunkPartition> partitions;
  for (std::uint32_t number = 0; number < count; ++number) {
    if (!piles[number].empty()) {
      partitions.push_back(
          {std::move(piles[number]), {partitioning.kind, partitioning.dimensions, number, count}});
    }
  }
  return partitions;
}

}  // namespace henge
