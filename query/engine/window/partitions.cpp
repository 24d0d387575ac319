#include "query/engine/window/partitions.hpp"

#include <cmath>

#include "query/order/concatenate.hpp"

namespace henge {
namespace {

/// As a sort sees it, for which all NaNs are one and the two zeros are two.
bool sortAlike(const Vector& values, std::uint32_t one, std::uint32_t other) {
  if (values.isNullAt(one) || values.isNullAt(other)) {
    return values.isNullAt(one) == values.isNullAt(other);
  }
  if (isFloating(values.type)) {
    return std::bit_cast<std::uint64_t>(values.doubles[one]) ==
               std::bit_cast<std::uint64_t>(values.doubles[other]) ||
           (std::isnan(values.doubles[one]) && std::isnan(values.doubles[other]));
  }
  return values.type == ValueType::Long ? values.longs[one] == values.longs[other]
                                        : values.ids[one] == values.ids[other];
}

bool repeatsRowBefore(const Vector& values, std::uint32_t row) {
  const auto before = values.rowStart(row - 1);
  const auto start = values.rowStart(row);
  bool repeats = values.rowStart(row + 1) - start == start - before;
  for (std::uint32_t at = 0; repeats && at < start - before; ++at) {
    repeats = sortAlike(values, before + at, start + at);
  }
  return repeats;
}

/// The sort key as numbers that ascend, with null and NaN at the infinity of their end.
std::vector<ExactNumber> positionsOf(const Column& key, SortOrder order) {
  constexpr auto kInfinity = std::numeric_limits<ExactNumber>::infinity();
  if (!isOnlyNullText(key) && (!isNumeric(key.type()) || key.shape().multiValue)) {
    fail(ErrorKind::InvalidInput, "A RANGE frame with an offset must be ordered by a number or a time");
  }
  const auto values = key.readAll();
  std::vector<ExactNumber> positions(key.rows(), order.putsNullsLast() ? kInfinity : -kInfinity);
  for (std::size_t row = 0; row < positions.size(); ++row) {
    if (!values.isNullAt(row)) {
      const auto number = isFloating(key.type()) ? values.doubles[row] : ExactNumber(values.longs[row]);
      positions[row] = (std::isnan(number) ? kInfinity : number) * (order.descending ? -1 : 1);
    }
  }
  return positions;
}

}  // namespace

std::vector<Range> runsOf(const Table& table, std::span<const std::string> columns) {
  Buffer<std::uint8_t> repeats(table.rows, 1);
  for (const auto& name : columns) {
    if (const auto column = table.find(name)) {
      const auto values = column->readAll();
      for (std::uint32_t row = 1; row < table.rows; ++row) {
        repeats[row] &= repeatsRowBefore(values, row) ? 1 : 0;
      }
    }
  }
  std::vector<Range> runs;
  for (std::uint32_t row = 0; row < table.rows; ++row) {
    if (row == 0 || repeats[row] == 0) {
      runs.push_back({row, row});
    }
    ++runs.back().end;
  }
  return runs;
}

Partitions::Partitions(const Window& window, Table table)
    : window_(window), table_(std::move(table)), ranges_(runsOf(table_, window.partitionBy)) {
  auto keys = window.partitionBy;
  std::ranges::transform(window.orderBy, std::back_inserter(keys), &SortKey::column);
  peers_.reserve(table_.rows);
  for (const auto peers : runsOf(table_, keys)) {
    peers_.resize(peers.end, peers);
  }
}

std::vector<Range> Partitions::frames(const WindowFrame& frame) const {
  auto frames = peers_;
  const auto place = [&](Edge edge, const Value& offset) {
    if (isNull(offset)) {
      placeByRows(frames, edge, edge == &Range::begin ? INT64_MIN : INT64_MAX);
    } else if (frame.countsRows) {
      placeByRows(frames, edge, std::get<std::int64_t>(convert(offset, ValueType::Long)));
    } else if (exactNumber(offset) != 0) {
      placeByDistance(frames, edge, offset);
    }
  };
  place(&Range::begin, frame.start);
  place(&Range::end, frame.end);
  for (auto& rows : frames) {
    rows.end = std::max(rows.begin, rows.end);
  }
  return frames;
}

void Partitions::placeByRows(std::span<Range> frames, Edge edge, std::int64_t offset) const {
  const auto rows = std::ssize(frames);
  const auto shift = std::clamp(offset, -rows, rows) + (edge == &Range::end ? 1 : 0);
  for (const auto partition : ranges_) {
    for (auto row = partition.begin; row < partition.end; ++row) {
      frames[row].*edge =
          static_cast<std::uint32_t>(std::clamp<std::int64_t>(row + shift, partition.begin, partition.end));
    }
  }
}

void Partitions::placeByDistance(std::span<Range> frames, Edge edge, const Value& offset) const {
  const auto key = window_.orderBy.empty() ? nullptr : table_.find(window_.orderBy[0].column);
  if (!key) {
    return;
  }
  const auto positions = positionsOf(*key, window_.orderBy[0].order);
  const auto distance = exactNumber(offset).value_or(0);
  const bool rounds = isFloating(key->type());
  for (const auto partition : ranges_) {
    auto reached = partition.begin;
    for (auto row = partition.begin; row < partition.end; ++row) {
      // Only its peers are within any distance of null.
      if (!std::isfinite(positions[row])) {
        continue;
      }
      const ExactNumber bound = rounds ? static_cast<double>(positions[row]) + static_cast<double>(distance)
                                       : positions[row] + distance;
      while (reached < partition.end &&
             (edge == &Range::end ? positions[reached] <= bound : positions[reached] < bound)) {
        ++reached;
      }
      frames[row].*edge = reached;
    }
  }
}

}  // namespace henge
