// Reads the rows of a node's sources.
#pragma once

#include "query/engine/operator.hpp"

namespace henge {

std::optional<Interval> extentOf(Sources sources);

/// The visible rows within the intervals, ascending and not yet filtered.
std::vector<Range> rowsToScan(const SourceTable& source, const Intervals& intervals);

OperatorPtr makeScan(const Scan& scan, Sources sources, const WorkContext& context);

}  // namespace henge
