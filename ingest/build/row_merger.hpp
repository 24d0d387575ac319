// Sorts the rows of some tables by time and dimensions, and rolls up those that are equal. Columns are built
// one at a time, on request, so that a large segment is never decoded whole.
#pragma once

#include "segment/table.hpp"
#include "storage/entries.hpp"

namespace henge {

class RowMerger {
 public:
  /// `rollup` must outlive this.
  RowMerger(std::vector<Table> tables, const RollupSpec& rollup);

  [[nodiscard]] std::size_t rows() const { return firstRows_.size(); }

  /// The time, the dimensions, then the metrics.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  /// A dictionary comes sorted.
  [[nodiscard]] ColumnPtr column(const std::string& name) const;

  [[nodiscard]] Table table() const;

 private:
  [[nodiscard]] const AggregatorSpec* metricNamed(const std::string& name) const;
  void groupRows(const Buffer<std::uint32_t>& order, const std::vector<Range>& ties);

  std::vector<Table> tables_;
  const RollupSpec& rollup_;
  std::vector<std::string> names_;
  /// For each output row, an input row that has its time and dimensions.
  Buffer<std::uint32_t> firstRows_;
  /// For each input row, its output row. Empty if no two rows roll up.
  Buffer<std::uint32_t> groups_;
};

}  // namespace henge
