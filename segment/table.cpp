#include "segment/table.hpp"

#include <algorithm>
#include <ranges>

namespace henge {
namespace {

std::uint32_t firstRowAtOrAfter(const Column& times, std::int64_t millis) {
  const auto blocks = std::views::iota(std::uint32_t{0}, blocksFor(times.rows()));
  const auto bounds = [&](std::uint32_t block) {
    return times.longBoundsOf(block).value_or(Bounds<std::int64_t>{INT64_MIN, INT64_MAX});
  };
  // With exact bounds the first candidate has the row; with looser ones it may be a later block.
  const auto candidate =
      std::ranges::partition_point(blocks, [&](auto block) { return bounds(block).most < millis; });
  for (const auto block : std::ranges::subrange(candidate, blocks.end())) {
    const Selection rows(block, times.rows());
    if (bounds(block).least >= millis) {
      return rows.firstRow();
    }
    const auto values = times.read(rows).longs;
    if (values.back() >= millis) {
      return rows.firstRow() +
             static_cast<std::uint32_t>(std::ranges::lower_bound(values, millis) - values.begin());
    }
  }
  return static_cast<std::uint32_t>(times.rows());
}

}  // namespace

ColumnPtr Table::find(std::string_view name) const {
  const auto found = std::ranges::find(columns, name, &NamedColumn::name);
  return found == columns.end() ? nullptr : found->column;
}

void Table::set(std::string_view name, ColumnPtr column) {
  const auto found = std::ranges::find(columns, name, &NamedColumn::name);
  if (found == columns.end()) {
    columns.push_back({std::string(name), std::move(column)});
  } else {
    found->column = std::move(column);
  }
}

Table Table::take(std::span<const std::uint32_t> picked) const {
  Table taken{picked.size()};
  for (const auto& [name, column] : columns) {
    taken.columns.push_back({name, makeColumn(column->take(picked), column->dictionary())});
  }
  return taken;
}

std::size_t Table::decodedBytes() const {
  std::size_t bytes = 0;
  for (const auto& [name, column] : columns) {
    const auto dictionary = column->dictionary();
    const auto values = column->valueCount();
    bytes += values * (dictionary ? 4 : 8);
    if (dictionary) {
      bytes += dictionary->heapBytes() * std::min<std::size_t>(values + 1, dictionary->size()) /
               dictionary->size();
    }
  }
  return bytes;
}

Timestamp timeAt(const Table& table, std::uint32_t row) {
  const auto times = table.find(kTimeColumn);
  if (const auto bounds = times->longBounds(); bounds && (row == 0 || row + 1 == table.rows)) {
    return fromMillis(row == 0 ? bounds->least : bounds->most);
  }
  return fromMillis(times->take({&row, 1}).longs[0]);
}

Range rowsWithin(const Table& table, const Interval& interval) {
  const auto times = table.find(kTimeColumn);
  return {firstRowAtOrAfter(*times, toMillis(interval.start)),
          firstRowAtOrAfter(*times, toMillis(std::max(interval.start, interval.end)))};
}

}  // namespace henge
