// The routes that move a supervisor's offsets. They answer once the offsets have moved:
//
//   check the partitions -> store the reset -> the peons publish and end -> the catalog has the new offsets
#include "apps/http/supervisors/calls.hpp"
#include "apps/http/supervisors/condition.hpp"

namespace henge::http {
namespace {

constexpr Millis kResetPollPause = 50ms;
/// For a supervisor that is starting to learn its partitions.
constexpr Millis kDiscoveryPatience = 15s;
/// Longer than a peon tries to hand off its rows.
constexpr Millis kResetPatience = 2min;

/// Unless the client has left.
void pollAgain(const Call& call, std::function<void(const Call&)> poll) {
  const auto guarded = call.unlessFailed([poll = std::move(poll)](const Call& asked, Done /*done*/) {
    if (!asked.abandoned.stop_requested()) {
      poll(asked);
    }
  });
  call.gateway.after(kResetPollPause, [guarded] { guarded(Result<Done>(Done{})); });
}

void awaitReset(const Call& call, SteadyTime deadline, bool movesOffsets) {
  const auto read = [deadline, movesOffsets](const Call& asked, const SupervisorState& state) {
    if (!state.supervisor && movesOffsets) {
      fail(ErrorKind::Conflict, "Supervisor [{}] was terminated meanwhile, so its offsets may not have moved",
           asked.id);
    }
    if (!state.supervisor || !state.supervisor->reset) {
      sendSupervisorId(asked);
    } else if (asked.gateway.now() < deadline) {
      pollAgain(asked, [=](const Call& again) { awaitReset(again, deadline, movesOffsets); });
    } else {
      fail(ErrorKind::Timeout,
           "Supervisor [{}] is still publishing what it has read; its status says what hinders it. The reset "
           "is stored, and takes effect after that",
           asked.id);
    }
  };
  call.gateway.request(call.gateway.metadata(), ReadSupervisor{{call.id}}, call.unlessFailed(read));
}

void storeReset(const Call& call, OffsetReset reset, bool movesOffsets) {
  const auto stored = [movesOffsets](const Call& asked, Done /*done*/) {
    awaitReset(asked, asked.gateway.now() + kResetPatience, movesOffsets);
  };
  call.gateway.request(call.gateway.overlord(), ResetSupervisor{{call.id}, std::move(reset)},
                       call.unlessFailed(stored));
}

/// A supervisor that was terminated can still have pushes to give up.
void resetAll(const Call& call, std::string&& /*body*/) {
  const auto read = [](const Call& asked, const SupervisorState& state) {
    storeReset(asked, {.forgetsAll = true}, state.supervisor && state.supervisor->kind == StreamKind::Kafka);
  };
  call.gateway.request(call.gateway.metadata(), ReadSupervisor{{call.id}}, call.unlessFailed(read));
}

void resetOnceKnown(const Call& call, const Offsets& offsets, SteadyTime deadline) {
  const auto check = [offsets, deadline](const Call& asked, const SupervisorReport& report) {
    const auto condition = conditionOf(report, asked.gateway.directory().nodes);
    const auto& known = condition.progress.offsets;
    const auto unknown =
        std::ranges::find_if(offsets, [&](const auto& entry) { return !known.contains(entry.first); });
    if (unknown == offsets.end()) {
      storeReset(asked, {.offsets = offsets}, true);
    } else if (!condition.isStarting) {
      fail(ErrorKind::InvalidInput, "Supervisor [{}] reads no partition {} of topic [{}]", asked.id,
           unknown->first.number, excerpt(unknown->first.topic));
    } else if (condition.isHealthy() && asked.gateway.now() < deadline) {
      pollAgain(asked, [=](const Call& again) { resetOnceKnown(again, offsets, deadline); });
    } else {
      fail(ErrorKind::Unavailable, "Supervisor [{}] has yet to learn its partitions: {}", asked.id,
           condition.isHealthy() ? "it is starting" : condition.progress.problems.front());
    }
  };
  call.gateway.request(call.gateway.overlord(), GetSupervisor{{call.id}}, call.unlessFailed(check));
}

void resetOffsets(const Call& call, std::string&& body) {
  const auto parsed = [](const Call& asked, const Offsets& offsets) {
    resetOnceKnown(asked, offsets, asked.gateway.now() + kDiscoveryPatience);
  };
  withStoredSupervisor(call, [parsed, body = std::move(body)](const Call& found, SupervisorEntry supervisor) {
    found.offload(
        [body, supervisor = std::move(supervisor)] { return StreamOutline(supervisor).readNewOffsets(body); },
        parsed);
  });
}

}  // namespace

std::vector<Route> supervisorResetRoutes() {
  return {{"POST", "/druid/indexer/v1/supervisor/*/reset", resetAll, Need::WriteSupervisor},
          {"POST", "/druid/indexer/v1/supervisor/*/resetOffsets", resetOffsets, Need::WriteSupervisor}};
}

}  // namespace henge::http
