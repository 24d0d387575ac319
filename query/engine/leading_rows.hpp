// Spares a scan the rows that a sort with a limit would drop, and an aggregation the groups.
#pragma once

#include "query/engine/operator.hpp"
#include "query/filter/filter.hpp"

namespace henge {

/// Tells the scans and aggregations below such sorts about them.
void noteLeaders(Plan& plan);

/// For each source, a filter that passes the scan's matching rows that may be among its leaders, and some
/// more. Empty unless the key is a number of one type in all sources.
std::vector<RowFilterPtr> leadingRows(const Scan& scan, Sources sources, const Condition& condition,
                                      const WorkContext& context);

}  // namespace henge
