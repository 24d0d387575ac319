// Sorts rows one key at a time. A later key is read only for the rows that are still tied, so the top ten of
// a million groups never touch a million strings.
#pragma once

#include <vector>

#include "query/order/ordering.hpp"
#include "segment/column.hpp"

namespace henge {

enum class NullPlace : std::uint8_t {
  Smallest,  ///< First when ascending, last when descending.
  First,
  Last,
};

struct SortOrder {
  Ordering ordering = Ordering::Natural;
  bool descending = false;
  NullPlace nulls = NullPlace::Smallest;

  [[nodiscard]] bool putsNullsLast() const {
    return nulls == NullPlace::Smallest ? descending : nulls == NullPlace::Last;
  }
};
HENGE_FIELDS(SortOrder, ordering, descending, nulls)

/// Stable.
class RowSorter {
 public:
  /// What a sort may allocate for each row.
  static constexpr std::size_t kBytesPerRow = 48;

  explicit RowSorter(std::size_t rows);

  /// Orders the rows that all earlier keys left tied.
  void sortBy(const ColumnPtr& column, SortOrder order = {});

  /// Of each set of rows tied so far, only those that end up among its first `count` will be kept.
  void limitEachTie(std::size_t count);

  /// The places in the order where rows are tied.
  [[nodiscard]] const std::vector<Range>& ties() const { return ties_; }

  Buffer<std::uint32_t> takeOrder();

 private:
  /// `keys` has one for each tied row.
  void refine(const Buffer<std::uint64_t>& keys);
  [[nodiscard]] Buffer<std::uint32_t> tiedRows() const;
  [[nodiscard]] std::uint32_t placesKeptIn(Range tie) const;

  Buffer<std::uint32_t> order_;
  std::vector<Range> ties_;
  /// By place in the order. Empty without a limit.
  std::vector<bool> dropped_;
};

}  // namespace henge
