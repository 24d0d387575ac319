// Sorts more rows than fit in memory. Sorted runs go to disk in small pieces. The pieces are read back in the
// order of their first rows, so all that comes before the next piece's first row can be given out.
#pragma once

#include "query/order/sort_table.hpp"
#include "query/spill/spill_space.hpp"

namespace henge {

class SortedRuns {
 public:
  SortedRuns(std::vector<SortKey> keys, const SpillSpace& space, const WorkContext& context);

  [[nodiscard]] bool empty() const { return firstRows_.empty(); }

  /// The table's rows in `order`. Ties between runs go to the earlier.
  void add(const Table& table, std::span<const std::uint32_t> order);

  /// The next rows in order, perhaps none; or null at the end. They have kPlaceColumn too.
  std::optional<Table> next();

 private:
  std::vector<SortKey> keys_;
  const WorkContext& context_;
  SpillWriter writer_;
  Reservation memory_;
  std::int64_t rows_ = 0;
  std::vector<SpilledTable> pieces_;
  /// The keys of each piece's first row: a table for each run, and once reading has begun, one for all.
  std::vector<Table> firstRows_;

  Buffer<std::uint32_t> readingOrder_;
  std::size_t piecesRead_ = 0;
  /// Read, but not yet known to be next.
  Table waiting_;
};

}  // namespace henge
