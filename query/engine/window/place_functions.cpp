// The window functions that depend only on where rows lie: ranks, and the values of other rows.
#include "query/engine/window/window_functions.hpp"
#include "query/expression/functions.hpp"
#include "query/order/concatenate.hpp"

namespace henge {
namespace {

using WindowKind = WindowFunction::Kind;

/// Where the rows do not divide evenly, the first buckets have one more.
std::int64_t bucketOf(std::int64_t place, std::int64_t rows, std::int64_t buckets) {
  const auto size = rows / buckets;
  const auto inLarger = rows % buckets * (size + 1);
  return 1 + (place < inLarger ? place / (size + 1) : (rows % buckets) + ((place - inLarger) / size));
}

ColumnPtr ranksOf(const WindowFunction& function, const Partitions& partitions) {
  Vector ranks;
  for (const auto partition : partitions.ranges()) {
    std::int64_t peerSets = 0;
    for (auto row = partition.begin; row < partition.end; ++row) {
      const auto peers = partitions.peersOf(row);
      const auto place = row - partition.begin;
      const auto before = peers.begin - partition.begin;
      peerSets += peers.begin == row ? 1 : 0;
      switch (function.kind) {
        case WindowKind::RowNumber:
          ranks.longs.push_back(place + 1);
          break;
        case WindowKind::Rank:
          ranks.longs.push_back(before + 1);
          break;
        case WindowKind::DenseRank:
          ranks.longs.push_back(peerSets);
          break;
        case WindowKind::Ntile:
          ranks.longs.push_back(bucketOf(place, partition.size(), function.amount));
          break;
        case WindowKind::PercentRank:
          ranks.doubles.push_back(before / std::max(1.0, partition.size() - 1.0));
          break;
        default:
          ranks.doubles.push_back(static_cast<double>(before + peers.size()) / partition.size());
      }
    }
  }
  ranks.type = ranks.doubles.empty() ? ValueType::Long : ValueType::Double;
  return makeColumn(std::move(ranks));
}

/// The rows that a function counts: all, or those that are not null.
class CountedRows {
 public:
  CountedRows(const Column& column, bool ignoresNulls) {
    const auto values = ignoresNulls ? column.readAll() : Vector();
    for (std::uint32_t row = 0; row < column.rows(); ++row) {
      if (!ignoresNulls || !values.isNullAt(values.rowStart(row)) ||
          values.rowStart(row + 1) - values.rowStart(row) > 1) {
        rows_.push_back(row);
      }
      before_.push_back(static_cast<std::uint32_t>(rows_.size()));
    }
  }

  /// Counts from 1, or from -1 at the end.
  [[nodiscard]] std::optional<std::uint32_t> nth(Range within, std::int64_t place) const {
    const std::int64_t count = before_[within.end] - before_[within.begin];
    if (place > count || place < -count) {
      return std::nullopt;
    }
    return rows_[place > 0 ? before_[within.begin] + place - 1 : before_[within.end] + place];
  }

 private:
  Buffer<std::uint32_t> rows_;
  Buffer<std::uint32_t> before_{0};
};

/// For each row, the one whose value it takes.
std::vector<std::optional<std::uint32_t>> sourceRows(const WindowFunction& function,
                                                     const Partitions& partitions,
                                                     const CountedRows& counted) {
  std::vector<std::optional<std::uint32_t>> sources;
  sources.reserve(partitions.table().rows);
  if (function.kind != WindowKind::Lag && function.kind != WindowKind::Lead) {
    const auto fromStart = function.kind == WindowKind::NthValue ? function.amount : 1;
    for (const auto frame : partitions.frames(function.frame)) {
      sources.push_back(counted.nth(frame, function.kind == WindowKind::LastValue ? -1 : fromStart));
    }
    return sources;
  }
  const auto ahead = std::max(function.amount, -INT64_MAX) * (function.kind == WindowKind::Lag ? -1 : 1);
  for (const auto partition : partitions.ranges()) {
    for (auto row = partition.begin; row < partition.end; ++row) {
      const auto side = ahead < 0 ? Range{partition.begin, row} : Range{row + 1, partition.end};
      sources.push_back(ahead == 0 ? row : counted.nth(side, ahead));
    }
  }
  return sources;
}

ColumnPtr valuesOfOtherRows(const WindowFunction& function, const Partitions& partitions) {
  const auto& table = partitions.table();
  const auto bind = [&](const std::optional<Expr>& expr) {
    return Table{table.rows,
                 {{function.name, conformColumn(bindExpr(expr.value_or(Expr()), table), function.type)}}};
  };
  // Each row's fallback comes after all the inputs.
  const std::array choices{bind(function.input), bind(function.fallback)};
  const CountedRows counted(*choices[0].columns[0].column, function.ignoresNulls);
  Buffer<std::uint32_t> picked;
  picked.reserve(table.rows);
  for (const auto source : sourceRows(function, partitions, counted)) {
    picked.push_back(source.value_or(table.rows + picked.size()));
  }
  const auto values = concatenateColumn(choices, function.name);
  return makeColumn(values->take(picked), values->dictionary());
}

}  // namespace

ColumnPtr computeFromPlaces(const WindowFunction& function, const Partitions& partitions) {
  if ((function.kind == WindowKind::Ntile || function.kind == WindowKind::NthValue) && function.amount < 1) {
    fail(ErrorKind::InvalidInput, "NTILE and NTH_VALUE take a number from 1, not [{}]", function.amount);
  }
  return function.kind <= WindowKind::Ntile ? ranksOf(function, partitions)
                                            : valuesOfOtherRows(function, partitions);
}

}  // namespace henge
