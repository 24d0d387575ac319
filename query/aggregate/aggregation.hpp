// Filters, groups and aggregates tables on all cores.
#pragma once

#include "base/granularity.hpp"
#include "base/work_context.hpp"
#include "query/aggregate/aggregator.hpp"
#include "query/aggregate/common_ids.hpp"
#include "query/filter/filter.hpp"

namespace henge {

/// The start of each group's time bucket. There is no such column at granularity `all`.
inline constexpr std::string_view kBucketColumn = "__bucket";

struct GroupKey {
  std::string name;
  Expr expr;
  ValueType type = ValueType::String;
};
HENGE_FIELDS(GroupKey, name, expr, type)

/// Gives a row for each group, in no order: its bucket, its keys, then its aggregates.
struct Aggregate {
  enum class Phase : std::uint8_t {
    Whole,    ///< Rows in, results out.
    Partial,  ///< Rows in, states out.
    Final,    ///< What partial phases gave in, results out.
  };

  Granularity granularity{};
  std::vector<GroupKey> keys{};
  std::vector<AggregatorSpec> aggregators{};
  Phase phase = Phase::Whole;
};
HENGE_FIELDS(Aggregate, granularity, keys, aggregators, phase)

struct TableRows {
  Table table;
  /// Ascending, and none is empty.
  std::vector<Range> ranges;
};

struct AggregateInput {
  std::vector<TableRows> tables{};
  std::optional<Expr> filter{};
  /// Set if the tables are stored ones of `datasource`, which later queries will read too.
  CommonIdCache* idCache = nullptr;
  std::string datasource{};
};

/// The groups, in tables that are small enough to send. They are charged to `output`.
std::vector<Table> aggregate(const Aggregate& spec, const AggregateInput& input, const WorkContext& context,
                             Reservation& output);

}  // namespace henge
