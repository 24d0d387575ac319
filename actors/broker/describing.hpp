// Finds the columns of datasources: the view has those of the segments, and peons know those of live rows.
#pragma once

#include "actors/broker/view_follower.hpp"

namespace henge {

/// `follower` belongs to `broker`.
void describeDatasources(Actor& broker, const ViewFollower& follower, DescribeDatasources asked,
                         const Reply<Descriptions>& reply);

}  // namespace henge
