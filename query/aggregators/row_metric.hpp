// A metric's column before any rollup: each row is a group of its own, so rolling up is only ever merging.
#pragma once

#include "query/aggregate/aggregator.hpp"

namespace henge {

class RowMetric {
 public:
  /// `times` are the rows' own.
  RowMetric(const AggregatorSpec& metric, ColumnPtr times);

  /// Takes a column for each field that the metric reads, which holds the values of just those rows.
  void add(std::span<const ColumnPtr> fields, GroupNumbers rows);

  [[nodiscard]] ColumnPtr stored() const { return accumulator_->stored(sequence(times_->rows())); }

 private:
  AggregatorPtr aggregator_;
  std::unique_ptr<Accumulator> accumulator_;
  ColumnPtr times_;
};

/// The type of the metric's column in a segment.
inline ValueType storedTypeOf(const AggregatorSpec& metric) {
  return makeAggregator(metric)->makeAccumulator(true)->stored({})->type();
}

}  // namespace henge
