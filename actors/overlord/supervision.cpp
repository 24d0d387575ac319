#include "actors/overlord/supervision.hpp"

#include "actors/overlord/disabled_workers.hpp"
#include "actors/overlord/supervisor.hpp"

namespace henge {
namespace {

constexpr Millis kSupervisorRestartPause = 100ms;

}  // namespace

void Supervision::startMissing(const Catalog& catalog) {
  for (const auto& [id, entry] : catalog.supervisors) {
    startUnlessRunning(id);
  }
  for (const auto& [key, stream] : catalog.streams) {
    if (stream.log) {
      startUnlessRunning(key.supervisor);
    }
  }
}

void Supervision::startUnlessRunning(const SupervisorId& id) {
  if (supervisors_.contains(id)) {
    return;
  }
  supervisors_[id] = services_.runtime.spawn<Supervisor>(
      SupervisorSetting{services_, colleagues_, overlord_.self<OverlordProtocol>(),
                        started_.insert(id).second},
      id);
  overlord_.watch(supervisors_[id], [this, id] {
    supervisors_[id] = {};
    overlord_.after(kSupervisorRestartPause, [this, id] {
      supervisors_.erase(id);
      changed_();
    });
  });
}

void Supervision::stopAll() {
  for (const auto& [id, supervisor] : supervisors_) {
    stopActor(supervisor);
  }
}

Ref<SupervisorProtocol> Supervision::find(const SupervisorId& id) const {
  const auto running = supervisors_.find(id);
  return running == supervisors_.end() ? Ref<SupervisorProtocol>() : running->second;
}

void Supervision::count(const PlacedPeon& peon) {
  if (counted_.insert(peon.peon.address).second) {
    ++peonCounts_[peon.node];
    overlord_.watch(peon.peon, [this, peon] {
      counted_.erase(peon.peon.address);
      --peonCounts_[peon.node];
    });
  }
}

void Supervision::takeCensus(const PeonFilter& filter, const Directory& directory, PeonsFound then) {
  if (filter.supervisor && filter.group) {
    begun_.insert(*filter.supervisor);
  }
  findPeons(overlord_, directory, {filter, services_.overlordTerm},
            [this, then = std::move(then)](std::vector<PeonState> peons) {
              for (const auto& peon : peons) {
                count(peon.place);
              }
              then(std::move(peons));
            });
}

void Supervision::findOwner(const FindOwner& message, const Reply<Ref<SupervisorProtocol>>& reply) {
  const auto& id = message.stream.supervisor;
  if (!started_.contains(id)) {
    startUnlessRunning(id);
  }
  if (supervisors_.contains(id)) {
    overlord_.request(find(id), message, reply);
  } else {
    reply(Ref<SupervisorProtocol>());
  }
}

void Supervision::place(PlacePeon message, const Directory& directory, const Catalog& catalog,
                        const Reply<std::optional<PlacedPeon>>& reply) {
  auto nodes = directory.nodes;
  std::erase_if(nodes, [&](const NodeInfo& node) {
    return !node.worker || message.taken.contains(node.id) ||
           (!message.disks.empty() && !message.disks.contains(node.disk));
  });
  if (nodes.empty()) {
    reply(std::optional<PlacedPeon>());
    return;
  }
  const auto& node = *std::ranges::min_element(nodes, {}, [&](const NodeInfo& one) {
    return std::pair(catalog.settings.contains(disabledWorkerKey(one)), peonCounts_[one.id]);
  });
  ++peonCounts_[node.id];
  const auto answered = [this, reply, id = node.id, disk = node.disk](Result<Ref<StreamPeonProtocol>> peon) {
    --peonCounts_[id];
    if (!peon.ok()) {
      reply(peon.error());
      return;
    }
    const PlacedPeon placed{peon.value(), id, disk};
    count(placed);
    reply(std::optional(placed));
  };
  overlord_.request(node.worker, std::move(message.order), answered, kLongPoll);
}

void Supervision::describe(const SupervisorId& id, DescribeGroups message,
                           std::function<void(std::vector<GroupReport>)> then) {
  overlord_.request(find(id), message, [then = std::move(then)](Result<std::vector<GroupReport>> groups) {
    then(groups.ok() ? std::move(groups.value()) : std::vector<GroupReport>());
  });
}

}  // namespace henge
