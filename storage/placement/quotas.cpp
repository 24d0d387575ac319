#include "storage/placement/quotas.hpp"

namespace henge {

Quotas quotasFor(const Replication& replication, std::vector<DraftPlan::Tier>& tiers) {
  Quotas quotas;
  Quota anywhere;
  for (auto& tier : tiers) {
    const auto named = replication.byTier.find(tier.name);
    const auto asked = named == replication.byTier.end() ? 0 : named->second;
    if (const auto copies = replication.isBroadcast ? tier.members : std::min(asked, tier.members);
        copies > 0) {
      quotas.push_back({&tier, copies, tier.unheard});
    }
    anywhere.copies += tier.members;
    anywhere.unheardNodes += tier.unheard;
  }
  if (quotas.empty() && anywhere.copies > 0) {
    std::uint64_t most = 1;
    for (const auto& [tier, copies] : replication.byTier) {
      most = std::max(most, copies);
    }
    anywhere.copies = std::min(anywhere.copies, most);
    quotas.push_back(anywhere);
  }
  return quotas;
}

}  // namespace henge
