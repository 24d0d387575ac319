#include "actors/broker/indexed_view.hpp"

namespace henge {

IndexedView::IndexedView(ClusterView view, BrokerTiers tiers)
    : view_(std::move(view)), tiers_(std::move(tiers)) {
  const auto isAllowed = [&](const SegmentHolder& holder) { return tiers_.rankOf(holder.tier).has_value(); };
  const Address nobody;
  for (const auto& [name, datasource] : view_.datasources) {
    indexes_.try_emplace(name, datasource.segments);
    segmentCount_ += datasource.segments.size();
    for (const auto& segment : datasource.segments) {
      const auto first = std::ranges::find_if(segment.holders, isAllowed);
      byFirstHolder_[first == segment.holders.end() ? nobody : first->server.address].push_back(&segment);
    }
  }
}

const SegmentIndex* IndexedView::segmentsOf(const std::string& datasource) const {
  const auto found = indexes_.find(datasource);
  return found == indexes_.end() ? nullptr : &found->second;
}

FoundSegments IndexedView::missingSegments(const CanReach& canReach) const {
  std::unordered_map<Address, bool> inReach;
  const auto isInReach = [&](const Address& server) {
    const auto [known, isNew] = inReach.try_emplace(server);
    return known->second = isNew ? server && canReach({server}) : known->second;
  };
  const auto serves = [&](const SegmentHolder& holder) {
    return tiers_.rankOf(holder.tier) && isInReach(holder.server.address);
  };
  FoundSegments missing;
  for (const auto& [server, segments] : byFirstHolder_) {
    if (!isInReach(server)) {
      std::ranges::copy_if(segments, std::back_inserter(missing), [&](const ServedSegment* segment) {
        return std::ranges::none_of(segment->holders, serves);
      });
    }
  }
  std::ranges::partial_sort(missing, missing.begin() + std::min(missing.size(), kMostSegmentsNamed), {},
                            &ServedSegment::id);
  return missing;
}

}  // namespace henge
