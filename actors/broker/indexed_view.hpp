// A view of the cluster, arranged so that no query has to look at all of its segments. Immutable.
#pragma once

#include <unordered_map>

#include "actors/broker/gaps.hpp"

namespace henge {

using Server = Ref<DataNodeProtocol>;
using CanReach = std::function<bool(const Server&)>;

class IndexedView {
 public:
  /// Takes time in proportion to the segments.
  IndexedView(ClusterView view, BrokerTiers tiers);
  IndexedView(const IndexedView&) = delete;
  IndexedView& operator=(const IndexedView&) = delete;
  ~IndexedView() = default;

  [[nodiscard]] const ClusterView& cluster() const { return view_; }
  [[nodiscard]] const BrokerTiers& tiers() const { return tiers_; }
  [[nodiscard]] std::size_t segmentCount() const { return segmentCount_; }

  /// Null if there is no such datasource.
  [[nodiscard]] const SegmentIndex* segmentsOf(const std::string& datasource) const;

  /// Those without a holder in reach in the tiers. Looks only at the segments of servers that are out of
  /// reach.
  [[nodiscard]] FoundSegments missingSegments(const CanReach& canReach) const;

 private:
  ClusterView view_;
  BrokerTiers tiers_;
  std::size_t segmentCount_ = 0;
  std::map<std::string, SegmentIndex> indexes_;
  /// Each segment is under its first holder in the tiers, or else under null.
  std::unordered_map<Address, FoundSegments> byFirstHolder_;
};

}  // namespace henge
