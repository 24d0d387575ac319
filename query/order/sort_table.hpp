// Sorts a table in memory.
#pragma once

#include "base/work_context.hpp"
#include "query/order/row_sorter.hpp"
#include "segment/table.hpp"

namespace henge {

struct SortKey {
  std::string column;
  SortOrder order{};
};
HENGE_FIELDS(SortKey, column, order)

/// A column that a sort may add to its rows, to stay stable when it spills.
inline constexpr std::string_view kPlaceColumn = "__place";

/// Stable.
struct Sort {
  std::vector<SortKey> keys;
  std::optional<std::uint64_t> limit{};
  /// The first key is the time bucket, and the limit applies to each.
  bool limitsEachBucket = false;
};
HENGE_FIELDS(Sort, keys, limit, limitsEachBucket)

/// The rows that make the limit, in order. A key that the table lacks is null throughout.
Buffer<std::uint32_t> sortedRows(const Table& table, const Sort& sort, const WorkContext& context);

/// With a copy of the table.
std::size_t bytesToSort(const Table& table);

}  // namespace henge
