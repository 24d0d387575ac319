// Chooses the replica of each segment that a query reads.
#pragma once

#include "actors/broker/indexed_view.hpp"
#include "actors/broker/server_loads.hpp"

namespace henge {

struct ChoiceTerms {
  CanReach canReach;
  const ServerLoads& loads;
  /// They have let this query down.
  std::set<Address> shunned{};
  /// Whether a segment should go to the same holder each time, which may have its part of the answer.
  bool usesSegmentCache = false;
  /// Whether a server is in the broker's own process.
  std::function<bool(const Address&)> isLocal = [](const Address& /*server*/) { return false; };
};

/// One for each segment; null if it has none in reach in the tiers. A holder that is silent, or worse,
/// shunned, is the last resort. Otherwise the preferred tier decides, then the least work, then whose turn it
/// is.
std::vector<const SegmentHolder*> chooseHolders(const FoundSegments& segments, const BrokerTiers& tiers,
                                                const ChoiceTerms& terms);

}  // namespace henge
