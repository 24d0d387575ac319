#include "storage/placement/even_fill_policy.hpp"

#include "storage/placement/balancing.hpp"
#include "storage/placement/replicating.hpp"

namespace henge {

PlacementPlan EvenFillPolicy::plan(ClusterSnapshot cluster) const {
  DraftPlan draft(std::move(cluster));
  replicateSegments(draft);
  if (draft.cluster().isWhole) {
    balanceTiers(draft);
  }
  return draft.take();
}

}  // namespace henge
