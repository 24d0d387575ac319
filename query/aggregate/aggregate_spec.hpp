// Aggregations as they travel in plans and are stored with segments.
#pragma once

#include <algorithm>
#include <map>

#include "base/granularity.hpp"
#include "query/expression/expr.hpp"
#include "query/order/leaderboard.hpp"

namespace henge {

struct AggregatorSpec {
  std::string name;
  std::string function;
  std::optional<Expr> input{};
  std::optional<Expr> filter{};
  /// For first and last, if not the rows' own.
  std::optional<Expr> time{};
  /// By Druid's names, such as a sketch's `size`.
  std::map<std::string, Value> options{};
  /// Whether its state is given beside its result, in stateColumnOf(name).
  bool keepsState = false;
};
HENGE_FIELDS(AggregatorSpec, name, function, input, filter, time, options, keepsState)

inline constexpr std::string_view kStatePrefix = "__state:";

inline std::string stateColumnOf(std::string_view name) {
  return std::string(kStatePrefix).append(name);
}

/// The start of each group's time bucket. There is no such column at granularity `all`.
inline constexpr std::string_view kBucketColumn = "__bucket";

struct GroupKey {
  std::string name;
  Expr expr;
  ValueType type = ValueType::String;
  bool refusesMultiValue = false;
};
HENGE_FIELDS(GroupKey, name, expr, type, refusesMultiValue)

/// Gives a row for each group, in no order: its bucket, its keys, then its aggregates.
struct Aggregate {
  enum class Phase : std::uint8_t {
    Whole,    ///< Rows in, results out.
    Partial,  ///< Rows in, states out. A group may come more than once.
    Final,    ///< What partial phases gave in, results out.
  };

  Granularity granularity{};
  std::vector<GroupKey> keys{};
  std::vector<AggregatorSpec> aggregators{};
  Phase phase = Phase::Whole;
  /// Each node sets this for the plan that it runs, so it does not travel.
  std::optional<Leaders> leaders{};
};
HENGE_FIELDS(Aggregate, granularity, keys, aggregators, phase)

/// How rows were combined, which is also how they can be combined further.
struct RollupSpec {
  bool enabled = true;
  Granularity granularity{};
  std::vector<AggregatorSpec> metrics{};

  /// Null if that is a dimension.
  [[nodiscard]] const AggregatorSpec* findMetric(std::string_view name) const {
    const auto found = std::ranges::find(metrics, name, &AggregatorSpec::name);
    return found == metrics.end() ? nullptr : &*found;
  }
};
HENGE_FIELDS(RollupSpec, enabled, granularity, metrics)

/// Stored in each segment's footer.
struct SegmentDescription {
  /// Empty for live rows.
  Interval interval{};
  RollupSpec rollup{};
};
HENGE_FIELDS(SegmentDescription, interval, rollup)

}  // namespace henge
