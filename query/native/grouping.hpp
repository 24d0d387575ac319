// The fields that timeseries, topN and groupBy share. The three differ only in what follows the aggregation,
// and in the shape of the answer.
#pragma once

#include "query/native/query_types.hpp"

namespace henge::native {

/// Druid's `grouping` aggregator, which says which of these dimensions a subtotal leaves out.
struct GroupingFlags {
  std::string name;
  std::vector<std::string> dimensions;
};

class Grouping {
 public:
  Grouping(const JsonField& query, QueryInput input, const std::vector<JsonField>& dimensions,
           bool isGroupBy = false);

  [[nodiscard]] const std::vector<std::string>& outputs() const { return outputs_; }
  [[nodiscard]] const Aggregate& aggregate() const { return aggregate_; }
  [[nodiscard]] const std::vector<GroupKey>& keys() const { return aggregate_.keys; }
  [[nodiscard]] const std::vector<GroupingFlags>& groupingFlags() const { return groupingFlags_; }
  [[nodiscard]] const Compute& postAggregates() const { return postAggregates_; }
  [[nodiscard]] bool isSubquery() const { return input_.isSubquery; }
  [[nodiscard]] GroupedShape shape() const { return {aggregate_.granularity, input_.intervals, outputs_}; }
  [[nodiscard]] FillBuckets fill() const {
    return {aggregate_.granularity, input_.intervals, aggregate_.aggregators};
  }

  [[nodiscard]] bool isKey(const std::string& name) const;
  [[nodiscard]] Ordering orderingOf(const std::string& metric) const;
  /// The time of a group, as a having filter or an outer query sees it.
  [[nodiscard]] Compute groupTime() const;

  /// Call once.
  Plan takeRows() { return std::move(input_.relation.plan); }

  /// `hasTime` says whether an outer query sees a column of times.
  [[nodiscard]] LoweredQuery finish(Plan plan, ResultWriterPtr writer, bool hasTime = true) const;

 private:
  void addAggregator(const JsonField& field);
  void addGroupingFlags(const JsonField& field);
  void addOutput(const JsonField& field, const std::string& name);
  [[nodiscard]] Timestamp start() const;

  QueryInput input_;
  Aggregate aggregate_;
  /// As a subquery, whether it keeps back the states of its means, firsts and lasts.
  bool finalizes_;
  std::vector<GroupingFlags> groupingFlags_;
  Compute postAggregates_;
  Compute shownOutputs_;
  std::vector<std::string> outputs_;
  std::map<std::string, Ordering> orderings_;
};

/// Which subtotal a group is of.
inline constexpr std::string_view kSubtotalColumn = "__subtotal";

}  // namespace henge::native
