// Finds the metrics among the columns that a grouping query stores.
#pragma once

#include "query/sql/planner/relation.hpp"

namespace henge::sql {

/// Whether rows are combined, and by which metrics. Turns each attribute that finishes a sketch, a first or a
/// last into that state.
///
/// Rows may be combined later only if the attributes show every key, and all others are either computed from
/// keys or are aggregates that can go on from what is stored.
RollupSpec planRollup(planner::Relation& relation, bool finalizes);

}  // namespace henge::sql
