// Evaluating ahead of the rows: once for a constant, and once for each entry of a dictionary. What fails
// here fails a query only when a row reaches it.
#pragma once

#include "base/memory_budget.hpp"
#include "query/expression/node.hpp"

namespace henge::expression {

/// The same values, from a constant or from a table by dictionary id where the node's sources allow.
NodePtr precompute(NodePtr node);

struct Evaluated {
  ColumnPtr values;
  /// By block. Empty if no row failed.
  std::vector<RowMask> failed;
  /// What `values` is charged to, within a WorkScope.
  std::shared_ptr<Reservation> memory;
};

/// For all rows of the node's columns or, with `entriesOf`, for all combinations of the entries of those
/// variables' dictionaries, the first changing fastest.
Evaluated evaluateAll(const Node& node, std::size_t rows, std::span<const Variable* const> entriesOf = {});

}  // namespace henge::expression
