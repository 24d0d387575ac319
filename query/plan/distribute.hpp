// Splits a plan between the data nodes and the broker.
#pragma once

#include "query/plan/plan.hpp"

namespace henge {

struct DistributedPlan {
  /// One for each of scansOf(plan), to run on each server of that scan.
  std::vector<Plan> fragments{};
  /// Runs on the broker, and reads each fragment through the Exchange of its number.
  Plan remainder{};
};

/// The last key of a sort that is split, so that ties do not depend on which server reads which segment. The
/// servers' sorts fill it with each row's origin, and the broker's drops it.
inline constexpr std::string_view kOriginColumn = "__origin:";

inline bool isSplit(const Sort& sort) {
  return !sort.keys.empty() && sort.keys.back().column == kOriginColumn;
}

/// `servers` has the number of servers of each scan. A lone server runs all that depends on its rows alone,
/// so that only the answer crosses the network.
DistributedPlan distribute(Plan plan, std::span<const std::size_t> servers);

}  // namespace henge
