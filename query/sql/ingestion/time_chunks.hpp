// PARTITIONED BY and OVERWRITE WHERE. These throw SqlError.
#pragma once

#include "query/sql/planner/planning.hpp"

namespace henge::sql {

/// In UTC whatever the query's zone, as in Druid.
Granularity planPartitioning(const ast::Node& partitionedBy, planner::Planning& planning);

/// Whole time chunks, and at least one.
Intervals planOverwrite(const ast::Node& condition, const Granularity& chunks, planner::Planning& planning);

}  // namespace henge::sql
