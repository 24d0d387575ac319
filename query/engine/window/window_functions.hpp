// Computes window functions for whole partitions.
#pragma once

#include "query/engine/window/partitions.hpp"

namespace henge {

/// Any kind but Aggregate.
ColumnPtr computeFromPlaces(const WindowFunction& function, const Partitions& partitions);

/// The aggregate of each row's frame, and its state if it keeps that. Adds to `memory` what the values of the
/// result take.
Table aggregateFrames(const AggregatorSpec& spec, const Table& table, std::vector<Range> frames,
                      const WorkContext& context, Reservation& memory);

}  // namespace henge
