// Evens out how full the nodes of each tier are.
#pragma once

#include "storage/placement/draft_plan.hpp"

namespace henge {

/// Each move leaves both of its nodes emptier than the fuller one was, so moves come to an end and are never
/// undone. A tier is left as it is while a node is absent, or is back and still opening its files, since
/// dropping the surplus may then be enough.
void balanceTiers(DraftPlan& draft);

}  // namespace henge
