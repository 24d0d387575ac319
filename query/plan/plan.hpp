// The tree of operators to which every query is lowered. It is plain data, and travels between nodes.
#pragma once

#include <variant>

#include "query/aggregate/aggregate_spec.hpp"
#include "query/order/sort_table.hpp"
#include "query/plan/window_spec.hpp"

namespace henge {

enum class RowOrder : std::uint8_t {
  Stored,  ///< Earliest segment first.
  OldestFirst,
  NewestFirst,
};

/// Reads one datasource, or several as one.
struct Scan {
  std::vector<std::string> datasources;
  Intervals intervals;
  std::optional<Expr> filter{};
  /// Null for all that each segment has.
  std::optional<std::vector<std::string>> columns{};
  RowOrder order = RowOrder::Stored;
  /// Nothing will read more rows than this.
  std::optional<std::uint64_t> rowsWanted{};
  /// Only the first and last matching row of each segment.
  bool edgesOnly = false;
  /// In large tables with small dictionaries, for operators that do work for each table.
  bool inBulk = false;
  /// Only the segments that end within this time of each datasource's latest.
  std::optional<Millis> recent{};
  /// Each node sets this for the plan that it runs, so it does not travel.
  std::optional<Leaders> leaders{};
};
HENGE_FIELDS(Scan, datasources, intervals, filter, columns, order, rowsWanted, edgesOnly, inBulk, recent)

/// Reads what the data nodes send for one scan, and keeps the order in which each sends it.
struct Exchange {
  RowOrder order = RowOrder::Stored;
  std::uint32_t number = 0;
};
HENGE_FIELDS(Exchange, order, number)

/// Rows that came with the query.
struct Values {
  Table table;
};
HENGE_FIELDS(Values, table)

/// A lookup's entries, as columns `k` and `v`.
struct ReadLookup {
  Expr lookup;
};
HENGE_FIELDS(ReadLookup, lookup)

/// Makes rows that are not stored look as if a scan had read them. A row without a time is at `defaultTime`.
struct Within {
  Intervals intervals;
  Timestamp defaultTime{};
};
HENGE_FIELDS(Within, intervals, defaultTime)

struct JoinKey {
  Expr left;
  /// A column of the right input, without the prefix.
  std::string right;
  bool matchesNull = false;
};
HENGE_FIELDS(JoinKey, left, right, matchesNull)

/// Holds its second input in memory, and keeps the order of its first. Without keys, all pairs match.
struct HashJoin {
  std::vector<JoinKey> keys{};
  /// Goes before the names of the right columns, and hides the left ones that start with it.
  std::string rightPrefix{};
  /// Whether that side's rows without a match are given too.
  bool keepsLeft = false;
  bool keepsRight = false;
  /// What a pair with equal keys must also pass to match. It reads the right columns with the prefix.
  std::optional<Expr> condition{};
  /// If set, each left row is given once, without right columns but with this one: 1 if it has a match.
  std::optional<std::string> mark{};
  /// As for SQL's IN, the mark is null rather than 0 where nulls in keys leave open whether there is a match.
  bool marksUnknown = false;
  /// For a scalar subquery: a left row with several matches fails the query.
  bool matchesOnce = false;
};
HENGE_FIELDS(HashJoin, keys, rightPrefix, keepsLeft, keepsRight, condition, mark, marksUnknown, matchesOnce)

/// Gives the rows of each input in turn.
struct UnionAll {};
HENGE_FIELDS(UnionAll)

/// Repeats each row for each element of an array, or each value of a multi-value string.
struct Unnest {
  NamedExpr column;
};
HENGE_FIELDS(Unnest, column)

/// 1 in the rows that FillBuckets made up.
inline constexpr std::string_view kFilledColumn = "__filled";

/// After an aggregation, adds a row for each bucket within the scanned rows' extent that has none.
struct FillBuckets {
  Granularity granularity;
  Intervals intervals;
  std::vector<AggregatorSpec> aggregators{};
  /// At granularity `all`, gives its row even if nothing is stored in the intervals.
  bool evenWithoutData = false;
  /// Only this many of the earliest buckets will be read, or of the latest.
  std::optional<std::uint64_t> bucketsWanted{};
  bool latestFirst = false;
};
HENGE_FIELDS(FillBuckets, granularity, intervals, aggregators, evenWithoutData, bucketsWanted, latestFirst)

/// 1 in the row that GrandTotal adds.
inline constexpr std::string_view kTotalColumn = "__total";

/// Ends its input's groups with one that merges them all.
struct GrandTotal {
  std::vector<AggregatorSpec> aggregators;
};
HENGE_FIELDS(GrandTotal, aggregators)

/// Adds columns, each of which may read those before it.
struct Compute {
  std::vector<NamedExpr> columns;
};
HENGE_FIELDS(Compute, columns)

/// Gives its input once with each of these.
struct Expand {
  std::vector<Compute> variants;
};
HENGE_FIELDS(Expand, variants)

/// Leaves only these columns.
struct Project {
  std::vector<std::string> columns;
};
HENGE_FIELDS(Project, columns)

struct Filter {
  Expr condition;
};
HENGE_FIELDS(Filter, condition)

struct Limit {
  std::uint64_t offset = 0;
  std::optional<std::uint64_t> count{};
};
HENGE_FIELDS(Limit, offset, count)

/// The rows of its input that a limit reads, or null for all.
std::optional<std::uint64_t> rowsNeededBy(const Limit& limit);

/// Counts the rows of each value of each dimension, as the partial phase of an aggregation would.
struct CountValues {
  static constexpr std::string_view kDimension = "dimension";
  static constexpr std::string_view kValue = "value";
  static constexpr std::string_view kCount = "count";

  Granularity granularity;
  /// Empty for all that each segment has.
  std::vector<NamedExpr> dimensions;
  /// Over kValue.
  Expr condition;
};
HENGE_FIELDS(CountValues, granularity, dimensions, condition)

/// Gives a SegmentAnalysis for each segment of the scan that is its input.
struct Describe {
  /// Null for all.
  std::optional<std::vector<std::string>> columns{};
  // These cost a look at each text column's dictionary, and at its rows.
  bool readsDictionaries = false;
  bool measuresSize = false;
};
HENGE_FIELDS(Describe, columns, readsDictionaries, measuresSize)

struct Plan {
  /// Travels by position: add operators at the end.
  using Step = std::variant<Scan, Exchange, Aggregate, FillBuckets, Compute, Filter, Sort, Limit, Values,
                            ReadLookup, Within, HashJoin, Unnest, GrandTotal, Expand, Project, CountValues,
                            Describe, UnionAll, Window>;

  Step step;
  std::vector<Plan> inputs{};

  /// Whether the step is of any of those kinds.
  template <class... Kinds>
  [[nodiscard]] bool is() const {
    return (std::holds_alternative<Kinds>(step) || ...);
  }

  /// Null if the step is of another kind.
  template <class Kind>
  [[nodiscard]] const Kind* as() const {
    return std::get_if<Kind>(&step);
  }
  template <class Kind>
  Kind* as() {
    return std::get_if<Kind>(&step);
  }

  /// Makes this plan the input of `next`.
  void then(Step next);
  /// Puts the first input in the plan's place.
  void dropStep();
};
HENGE_FIELDS(Plan, step, inputs)

struct CacheUse {
  bool reads = false;
  bool writes = false;
};
HENGE_FIELDS(CacheUse, reads, writes)

/// How a plan is run, which does not change its answer.
struct QueryOptions {
  /// Lowers what one operator may hold in memory.
  std::optional<std::uint64_t> spillAfterBytes{};
  /// The higher goes first.
  std::int64_t priority = 0;
  CacheUse resultCache{};
  CacheUse segmentCache{};
};
HENGE_FIELDS(QueryOptions, spillAfterBytes, priority, resultCache, segmentCache)

/// From left to right.
std::vector<const Scan*> scansOf(const Plan& plan);

/// By datasource, with all its scans taken together.
std::map<std::string, Intervals> intervalsReadBy(const Plan& plan);

using ExprVisitor = std::function<void(Expr&)>;

/// Visits the root of each expression.
void forEachExpr(Plan::Step& step, const ExprVisitor& visit);
void forEachExpr(Plan& plan, const ExprVisitor& visit);

}  // namespace henge
