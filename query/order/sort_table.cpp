#include "query/order/sort_table.hpp"

#include "query/order/held_bytes.hpp"

namespace henge {

Buffer<std::uint32_t> sortedRows(const Table& table, const Sort& sort, const WorkContext& context) {
  RowSorter sorter(table.rows);
  for (std::size_t at = 0; at <= sort.keys.size(); ++at) {
    context.throwIfStopped();
    if (sort.limit && at == (sort.limitsEachBucket ? 1 : 0)) {
      sorter.limitEachTie(*sort.limit);
    }
    if (const auto column = at < sort.keys.size() ? table.find(sort.keys[at].column) : nullptr) {
      sorter.sortBy(column, sort.keys[at].order);
    }
  }
  return sorter.takeOrder();
}

std::size_t bytesToSort(const Table& table) {
  return (2 * table.decodedBytes()) + (2 * bytesOfWidth(table)) + (table.rows * RowSorter::kBytesPerRow);
}

}  // namespace henge
