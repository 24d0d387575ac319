// Sorts the rows of some tables by time and dimensions, and rolls up those that are equal. Columns are built
// one at a time, on request, so that a large segment is never decoded whole.
#pragma once

#include <map>

#include "segment/table.hpp"
#include "storage/entries.hpp"

namespace henge {

class RowMerger {
 public:
  enum class Order : std::uint8_t {
    Whole,
    /// For rows that will be merged again: by dimensions only if rollup needs it, and no dictionary is
    /// sorted.
    ByTime,
  };

  /// `rollup` must outlive this.
  RowMerger(std::vector<Table> tables, const RollupSpec& rollup, Order order = Order::Whole);

  [[nodiscard]] std::size_t rows() const { return firstRows_.size(); }

  /// The time, the dimensions, then the metrics.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  /// A dictionary has only the values that are used, and in Order::Whole it is sorted. Thread-safe.
  [[nodiscard]] ColumnPtr column(const std::string& name) const;

  [[nodiscard]] Table table() const;

 private:
  void groupRows(const Buffer<std::uint32_t>& order, const std::vector<Range>& ties);

  std::vector<Table> tables_;
  const RollupSpec& rollup_;
  Order order_;
  std::vector<std::string> names_;
  /// The columns that the sort had to join, so that their dictionaries are merged only once.
  std::map<std::string, ColumnPtr> keys_;
  /// For each output row, an input row that has its time and dimensions.
  Buffer<std::uint32_t> firstRows_;
  /// For each input row, its output row. Empty if no two rows roll up.
  Buffer<std::uint32_t> groups_;
};

}  // namespace henge
