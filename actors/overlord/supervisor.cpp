#include "actors/overlord/supervisor.hpp"

#include "actors/overlord/adoption.hpp"

namespace henge {
namespace {

/// A frozen worker must not keep the others' progress from being told.
constexpr Millis kProgressTimeout = 5s;

}  // namespace

void Supervisor::start() {
  insist(setting_.colleagues.metadata, ReadSupervisor{id_}, [this](Result<SupervisorState> state) {
    if (!state.ok()) {
      stop();
    } else if (setting_.takesOver && !state.value().streams.empty()) {
      takeOver(state.value());
    } else {
      run(state.value(), std::nullopt);
    }
  });
}

void Supervisor::takeOver(const SupervisorState& state) {
  insist(setting_.overlord, TakeCensus{{id_}}, [this, state](Result<PeonCensus> census) {
    const auto underWay = revisionUnderWay(state.streams, census.value().peons);
    if (underWay || census.value().isSettled) {
      run(state, underWay);
    } else {
      after(SupervisorSetting::kCensusPause, [this] { start(); });
    }
  });
}

void Supervisor::run(const SupervisorState& state, const std::optional<SupervisorEntry>& underWay) {
  for (const auto& stream : state.streams) {
    if (stream.log) {
      startGroups(stream.log->supervisor);
      return;
    }
  }
  if (underWay) {
    startGroups(*underWay);
  } else if (!state.supervisor) {
    stop();
  } else if (needsArranging(*state.supervisor, state.streams)) {
    insist(setting_.colleagues.metadata,
           setting_.services.commitOf(ArrangeStreams{id_, state.supervisor->revision}),
           [this](Result<Record> record) {
             record.ok() ? startGroups(record.value().supervisors.at(0)) : stop();
           });
  } else {
    startGroups(*state.supervisor);
  }
}

void Supervisor::startGroups(const SupervisorEntry& supervisor) {
  const auto stopIfAllEnded = [this] {
    if (std::ranges::all_of(groups_, &GroupKeeper::hasEnded)) {
      stop();
    }
  };
  for (auto key = supervisor.stream; key.group < supervisor.groups; ++key.group) {
    StartStream order{supervisor, key, self<SupervisorProtocol>(), setting_.services.overlordTerm};
    groups_.emplace_back(*this, setting_, std::move(order), stopIfAllEnded).findLeader();
  }
}

void Supervisor::on(const GroupDrained& message) {
  if (message.stream.group < groups_.size()) {
    groups_[message.stream.group].noteDrained(message.leader);
  }
}

Ref<SupervisorProtocol> Supervisor::on(const FindOwner& message) {
  if (groups_.empty()) {
    fail(ErrorKind::Unavailable, "The supervisor has yet to start its groups");
  }
  const auto group = message.stream.group;
  const bool isWanted = group < groups_.size() && groups_[group].wants(message.peon, message.revision);
  return isWanted ? self<SupervisorProtocol>() : Ref<SupervisorProtocol>();
}

void Supervisor::on(DescribeGroups message, const Reply<std::vector<GroupReport>>& reply) {
  const auto reports = std::make_shared<std::vector<GroupReport>>();
  std::ranges::transform(groups_, std::back_inserter(*reports), &GroupKeeper::report);
  const auto unanswered = std::make_shared<std::size_t>();
  for (const auto& report : *reports) {
    const auto answered = [reports, unanswered, reply, at = report.group](Result<StreamProgress> progress) {
      if (progress.ok()) {
        (*reports)[at].progress = std::move(progress.value());
      } else if (progress.error().kind() == ErrorKind::Timeout) {
        (*reports)[at].problem = fmt::format("The leading peon of group {} does not answer", at);
      }
      if (--*unanswered == 0) {
        reply(std::move(*reports));
      }
    };
    if (message.withProgress && report.leader) {
      ++*unanswered;
      request(report.leader->peon, GetProgress{}, answered, kProgressTimeout);
    }
  }
  if (*unanswered == 0) {
    reply(std::move(*reports));
  }
}

}  // namespace henge
