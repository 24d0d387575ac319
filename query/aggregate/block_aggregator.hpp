// Adds one block of rows to a table of groups.
#pragma once

#include "query/aggregate/group_table.hpp"
#include "query/filter/filter.hpp"

namespace henge {

/// What one aggregator reads of one table. Any may be null.
struct AggregatorInput {
  ColumnPtr values;
  RowFilterPtr filter;
  /// Set if the aggregator reads order.
  ColumnPtr times;
  /// What the batch's ids refer to, once they have gone through the map.
  DictionaryPtr dictionary;
  CommonIds::Map idMap;
};

/// An aggregation, bound to one of its tables.
struct BoundTable {
  std::size_t number = 0;
  RowFilterPtr filter{};
  std::vector<AggregatorInput> inputs{};
  bool holdsStates = false;
  std::uint64_t firstPlace = 0;
};

/// A row with several values in a key joins the group of each, and of each combination if there are more
/// such keys.
void aggregateBlock(const BoundTable& table, Selection selection, const KeyLayout& keys, GroupTable& groups,
                    MemoryBudget& memory);

}  // namespace henge
