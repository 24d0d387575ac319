// What keeps segments from being placed as asked, and will until an operator acts.
#pragma once

#include "storage/placement.hpp"

namespace henge {

/// Of a whole snapshot, whose nodes have those addresses. A text stays the same while its cause lasts.
std::set<std::string> placementProblems(const ClusterSnapshot& cluster,
                                        const std::vector<std::string>& addresses,
                                        const std::set<std::string>& drainingNodes);

}  // namespace henge
