// A metric's column before any rollup: each row is a group of its own, so rolling up is only ever merging.
#pragma once

#include "query/aggregate/aggregator.hpp"
#include "query/filter/filter.hpp"

namespace henge {

class RowMetric {
 public:
  /// `times` are the rows' own, and `filter` picks the rows that count.
  RowMetric(const AggregatorSpec& metric, ColumnPtr times, RowFilterPtr filter);

  /// Takes a column for each field that the metric reads.
  void add(std::span<const ColumnPtr> fields);

  [[nodiscard]] ColumnPtr stored() const { return accumulator_->stored(sequence(times_->rows())); }

 private:
  AggregatorPtr aggregator_;
  std::unique_ptr<Accumulator> accumulator_;
  ColumnPtr times_;
  RowFilterPtr filter_;
};

}  // namespace henge
