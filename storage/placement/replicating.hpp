// Gives each segment the copies that its rule asks for, and takes away the others.
#pragma once

#include "storage/placement/draft_plan.hpp"

namespace henge {

/// First copies come before any other, and need no tier of the rule to have a place for them. A copy is
/// dropped only when those that the rule asks for are served.
void replicateSegments(DraftPlan& draft);

}  // namespace henge
