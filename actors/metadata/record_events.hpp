// What a catalog record means to someone who watches.
#pragma once

#include "messages/events.hpp"
#include "storage/catalog.hpp"

namespace henge {

std::vector<ClusterEvent> eventsOf(const Record& record);

}  // namespace henge
