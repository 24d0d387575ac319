#include "actors/overlord/supervision.hpp"

#include "actors/overlord/supervisor.hpp"

namespace henge {
namespace {

constexpr Millis kSupervisorRestartPause = 100ms;

}  // namespace

void Supervision::startMissing(const Catalog& catalog, const Colleagues& colleagues) {
  for (const auto& [id, entry] : catalog.supervisors) {
    startUnlessRunning(id, colleagues);
  }
  for (const auto& [key, stream] : catalog.streams) {
    if (stream.log) {
      startUnlessRunning(key.supervisor, colleagues);
    }
  }
}

void Supervision::startUnlessRunning(const SupervisorId& id, const Colleagues& colleagues) {
  if (supervisors_.contains(id)) {
    return;
  }
  supervisors_[id] =
      services_.runtime.spawn<Supervisor>(services_, colleagues, overlord_.self<OverlordProtocol>(), id);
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
  begun_.clear();
}

void Supervision::place(PlacePeon message, const Directory& directory,
                        const Reply<std::optional<PlacedPeon>>& reply) {
  begun_.insert(message.order.stream.supervisor);
  auto nodes = directory.nodes;
  std::erase_if(nodes, [&](const NodeInfo& node) {
    return !node.worker || message.taken.contains(node.id) ||
           (!message.disks.empty() && !message.disks.contains(node.disk));
  });
  if (nodes.empty()) {
    reply(std::optional<PlacedPeon>());
    return;
  }
  const auto& node =
      *std::ranges::min_element(nodes, {}, [&](const NodeInfo& one) { return peonCounts_[one.id]; });
  ++peonCounts_[node.id];
  const auto answered = [this, reply, id = node.id, disk = node.disk](Result<Ref<StreamPeonProtocol>> peon) {
    if (!peon.ok()) {
      --peonCounts_[id];
      reply(peon.error());
      return;
    }
    overlord_.watch(peon.value(), [this, id] { --peonCounts_[id]; });
    reply(std::optional(PlacedPeon{peon.value(), id, disk}));
  };
  overlord_.request(node.worker, std::move(message.order), answered, kLongPoll);
}

void Supervision::describe(const SupervisorId& id, DescribeGroups message,
                           std::function<void(std::vector<GroupReport>)> then) {
  const auto running = supervisors_.find(id);
  overlord_.request(running == supervisors_.end() ? Ref<SupervisorProtocol>() : running->second, message,
                    [then = std::move(then)](Result<std::vector<GroupReport>> groups) {
                      then(groups.ok() ? std::move(groups.value()) : std::vector<GroupReport>());
                    });
}

}  // namespace henge
