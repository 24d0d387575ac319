// Leaves out the groups that a sort with a limit would drop, before their keys are decoded.
#pragma once

#include "query/aggregate/aggregator.hpp"
#include "query/order/leaderboard.hpp"

namespace henge {

/// Keeps all that may be among the leaders, and some more.
void keepLeaders(Buffer<std::uint32_t>& groups, const Accumulator& ranking, const Leaders& leaders);

}  // namespace henge
