#include "actors/overlord/supervisor.hpp"

namespace henge {
namespace {

/// A frozen worker must not keep the others' progress from being told.
constexpr Millis kProgressTimeout = 5s;

}  // namespace

void Supervisor::start() {
  insist(colleagues_.metadata, ReadSupervisor{id_},
         [this](Result<SupervisorState> state) { state.ok() ? run(state.value()) : stop(); });
}

void Supervisor::run(const SupervisorState& state) {
  for (const auto& stream : state.streams) {
    if (stream.log) {
      startGroups(stream.log->supervisor);
      return;
    }
  }
  if (!state.supervisor) {
    stop();
  } else if (needsArranging(*state.supervisor, state.streams)) {
    insist(colleagues_.metadata, services_.commitOf(ArrangeStreams{id_, state.supervisor->revision}),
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
    StartStream order{supervisor, key, self<SupervisorProtocol>(), colleagues_.metadata,
                      colleagues_.coordinator};
    groups_.emplace_back(*this, services_, overlord_, std::move(order), stopIfAllEnded).findLeader();
  }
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
