// Adds one block of rows to a table of groups.
#pragma once

#include "query/aggregate/group_table.hpp"
#include "query/filter/filter.hpp"

namespace henge {

/// What one aggregator reads of one table. Either may be null.
struct AggregatorInput {
  ColumnPtr values;
  RowFilterPtr filter;
};

/// An aggregation, bound to one of its tables.
struct BoundTable {
  std::size_t number = 0;
  RowFilterPtr filter{};
  std::vector<AggregatorInput> inputs{};
  bool holdsStates = false;
};

/// A row with several values in a key joins the group of each, and of each combination if there are more
/// such keys.
void aggregateBlock(const BoundTable& table, Selection selection, const KeyLayout& keys, GroupTable& groups,
                    MemoryBudget& memory);

}  // namespace henge
