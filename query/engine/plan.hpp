// The tree of operators to which every query is lowered. It is plain data, and travels between nodes.
#pragma once

#include <variant>

#include "query/aggregate/aggregation.hpp"
#include "query/order/row_sorter.hpp"

namespace henge {

enum class RowOrder : std::uint8_t {
  Stored,  ///< Earliest segment first.
  OldestFirst,
  NewestFirst,
};

/// Reads a datasource.
struct Scan {
  std::string datasource;
  Intervals intervals;
  std::optional<Expr> filter{};
  /// Empty for all that each segment has.
  std::vector<std::string> columns{};
  RowOrder order = RowOrder::Stored;
  /// Nothing will read more rows than this.
  std::optional<std::uint64_t> rowsWanted{};
  /// Only the first and last matching row of each segment.
  bool edgesOnly = false;
};
HENGE_FIELDS(Scan, datasource, intervals, filter, columns, order, rowsWanted, edgesOnly)

/// Reads what the data nodes send, and keeps the order in which each sends it.
struct Exchange {
  RowOrder order = RowOrder::Stored;
};
HENGE_FIELDS(Exchange, order)

/// 1 in the rows that FillBuckets made up.
inline constexpr std::string_view kFilledColumn = "__filled";

/// After an aggregation, adds a row for each bucket within the scanned rows' extent that has none.
struct FillBuckets {
  Granularity granularity;
  Intervals intervals;
  std::vector<AggregatorSpec> aggregators{};
  /// At granularity `all`, gives its row even if nothing is stored in the intervals.
  bool evenWithoutData = false;
};
HENGE_FIELDS(FillBuckets, granularity, intervals, aggregators, evenWithoutData)

/// Adds columns, each of which may read those before it.
struct Compute {
  std::vector<NamedExpr> columns;
};
HENGE_FIELDS(Compute, columns)

struct Filter {
  Expr condition;
};
HENGE_FIELDS(Filter, condition)

struct SortKey {
  std::string column;
  SortOrder order{};
};
HENGE_FIELDS(SortKey, column, order)

/// Stable.
struct Sort {
  std::vector<SortKey> keys;
  std::optional<std::uint64_t> limit{};
  /// The limit applies to each value of this many leading keys.
  std::uint32_t limitPerKeys = 0;
};
HENGE_FIELDS(Sort, keys, limit, limitPerKeys)

struct Limit {
  std::uint64_t offset = 0;
  std::optional<std::uint64_t> count{};
};
HENGE_FIELDS(Limit, offset, count)

struct Plan {
  /// Travels by position: add operators at the end.
  using Step = std::variant<Scan, Exchange, Aggregate, FillBuckets, Compute, Filter, Sort, Limit>;

  Step step;
  std::vector<Plan> inputs{};

  /// Makes this plan the input of `next`.
  void then(Step next) {
    Plan input = std::move(*this);
    *this = {std::move(next)};
    inputs.push_back(std::move(input));
  }
};
HENGE_FIELDS(Plan, step, inputs)

const Scan& scanOf(const Plan& plan);

struct DistributedPlan {
  /// Runs on each data node.
  Plan fragment;
  /// Runs on the broker, and reads an Exchange.
  Plan remainder;
};

/// A lone server runs the whole plan, so that only the answer crosses the network.
DistributedPlan distribute(const Plan& plan, std::size_t servers);

}  // namespace henge
