// Window functions as they travel in plans.
#pragma once

#include "query/aggregate/aggregate_spec.hpp"
#include "query/order/sort_table.hpp"

namespace henge {

/// The rows that a function sees from the current one.
struct WindowFrame {
  /// Whether the edges count rows. If not they are distances in the first sort key, which is then a number
  /// unless they are 0, and the frame takes in all peers of its first and last row.
  bool countsRows = false;
  // Null is unbounded, a negative number precedes and a positive one follows.
  Value start{};
  Value end = std::int64_t{0};
};
HENGE_FIELDS(WindowFrame, countsRows, start, end)

struct WindowFunction {
  enum class Kind : std::uint8_t {
    RowNumber,
    Rank,
    DenseRank,
    PercentRank,
    CumeDist,
    Ntile,
    Lag,
    Lead,
    FirstValue,
    LastValue,
    NthValue,
    Aggregate,
  };

  /// Of the column that it adds. An aggregate's columns are named by its aggregator.
  std::string name;
  Kind kind = Kind::RowNumber;
  /// For Lag to NthValue, converted to `type`.
  std::optional<Expr> input{};
  ValueType type = ValueType::Long;
  /// Ntile's buckets, the distance of Lag and Lead, or NthValue's place from 1.
  std::int64_t amount = 1;
  /// What Lag and Lead give past the partition's ends, computed for the current row.
  std::optional<Expr> fallback{};
  bool ignoresNulls = false;
  std::optional<AggregatorSpec> aggregator{};
  WindowFrame frame{};
};
HENGE_FIELDS(WindowFunction, name, kind, input, type, amount, fallback, ignoresNulls, aggregator, frame)

/// Adds columns to rows that come sorted by `partitionBy`, then `orderBy`, and keeps their order.
struct Window {
  std::vector<std::string> partitionBy{};
  std::vector<SortKey> orderBy{};
  std::vector<WindowFunction> functions{};
};
HENGE_FIELDS(Window, partitionBy, orderBy, functions)

}  // namespace henge
