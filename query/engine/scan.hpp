// Reads the rows of a node's sources.
#pragma once

#include "query/engine/operator.hpp"

namespace henge {

std::optional<Interval> extentOf(const std::vector<SourceTable>& sources);

/// The visible rows within the intervals, not yet filtered. An aggregation reads these in place.
TableRows rowsToScan(const SourceTable& source, const Intervals& intervals);

OperatorPtr makeScan(const Scan& scan, QueryState& state);

}  // namespace henge
