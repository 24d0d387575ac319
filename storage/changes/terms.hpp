// The change by which an overlord fences the ones before it.
#pragma once

#include <variant>

#include "storage/changes/decision.hpp"

namespace henge {

/// The record's position is the new overlord's term.
struct TakeOverTasks {};
HENGE_FIELDS(TakeOverTasks)

using TermChange = std::variant<TakeOverTasks>;

inline void decideChange(Decision& decision, const TakeOverTasks& /*change*/) {
  decision.record.overlordTerm = decision.record.position;
}

}  // namespace henge
