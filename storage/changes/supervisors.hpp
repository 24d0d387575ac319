// The changes that operators make to supervisors.
#pragma once

#include <variant>

#include "storage/changes/decision.hpp"

namespace henge {

/// Changes nothing if the spec and the suspension are the same as before.
struct PutSupervisor {
  SupervisorEntry supervisor;
};
HENGE_FIELDS(PutSupervisor, supervisor)

/// The stream's offsets stay, and a supervisor of the same id goes on from them.
struct EndSupervisor {
  SupervisorId supervisor;
};
HENGE_FIELDS(EndSupervisor, supervisor)

struct SetSuspended {
  SupervisorId supervisor;
  bool suspended = false;
};
HENGE_FIELDS(SetSuspended, supervisor, suspended)

/// Has Kafka's offsets moved once what was read is published. A reset of all also gives up the pushes whose
/// logs are on none of the disks at hand.
struct ResetStreams {
  SupervisorId supervisor;
  OffsetReset reset;
  Disks atHand{};
};
HENGE_FIELDS(ResetStreams, supervisor, reset, atHand)

/// Carries out that revision's reset, deals the partitions out to its groups, and fences all earlier peons.
struct ArrangeStreams {
  SupervisorId supervisor;
  Position revision;
};
HENGE_FIELDS(ArrangeStreams, supervisor, revision)

/// Whether ArrangeStreams must come before the supervisor's peons start.
bool needsArranging(const SupervisorEntry& supervisor, const std::vector<StreamEntry>& streams);

using SupervisorChange =
    std::variant<PutSupervisor, EndSupervisor, SetSuspended, ResetStreams, ArrangeStreams>;

void decideChange(Decision& decision, const PutSupervisor& change);
void decideChange(Decision& decision, const EndSupervisor& change);
void decideChange(Decision& decision, const SetSuspended& change);
void decideChange(Decision& decision, const ResetStreams& change);
void decideChange(Decision& decision, const ArrangeStreams& change);

}  // namespace henge
