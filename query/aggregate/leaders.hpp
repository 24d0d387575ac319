// Leaves out the groups that a sort with a limit would drop, before their keys are decoded.
#pragma once

#include "query/aggregate/aggregator.hpp"

namespace henge {

/// Keeps the groups that may be among the leaders: ties too, and those whose result is null or NaN.
void keepLeaders(Buffer<std::uint32_t>& groups, const Accumulator& ranking,
                 const Aggregate::Leaders& leaders);

}  // namespace henge
