// How many copies a rule comes to on the nodes that there are.
#pragma once

#include "storage/placement/draft_plan.hpp"

namespace henge {

/// Copies that are due among some nodes, and no more than those can hold.
struct Quota {
  /// Null for all nodes.
  DraftPlan::Tier* tier = nullptr;
  std::uint64_t copies = 0;
  std::uint64_t unheardNodes = 0;
};

using Quotas = std::vector<Quota>;

/// A rule none of whose tiers has a node is applied to all nodes as if they were one tier.
Quotas quotasFor(const Replication& replication, std::vector<DraftPlan::Tier>& tiers);

}  // namespace henge
