// The placement policy in use: replicas by the load rules, on nodes that fill evenly.
#pragma once

#include "storage/placement.hpp"

namespace henge {

class EvenFillPolicy final : public PlacementPolicy {
 public:
  [[nodiscard]] PlacementPlan plan(ClusterSnapshot cluster) const override;
};

}  // namespace henge
