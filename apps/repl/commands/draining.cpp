#include "apps/repl/commands/draining.hpp"

#include "actors/node/directory.hpp"
#include "actors/overlord/disabled_workers.hpp"
#include "apps/repl/actor_list.hpp"
#include "apps/repl/session.hpp"
#include "storage/remote/url.hpp"

namespace henge::repl {
namespace {

constexpr Millis kRoundPause = 200ms;
const std::string kConfigPath = "/druid/coordinator/v1/config";

void setDraining(const NodeInfo& node, bool drains, const Cluster& cluster) {
  const auto name = textOf(nameOf(node));
  auto names = listOf(cluster.call("GET", kConfigPath)["decommissioningNodes"].items);
  std::erase_if(names.items, [&](const Json& other) { return areEqual(other, name); });
  if (drains) {
    names.items.push_back(name);
  }
  cluster.call("POST", kConfigPath, objectOf({{"decommissioningNodes", names}}).plain());
}

void setWorkerEnabled(const NodeInfo& node, bool isEnabled, const Cluster& cluster) {
  cluster.call("POST", "/druid/indexer/v1/worker/" + encodeUrlPart(nameOf(node)) +
                           (isEnabled ? "/enable" : "/disable"));
}

void drainSegments(const NodeInfo& node, const Cluster& cluster) {
  setDraining(node, true, cluster);
  settle(cluster);
  const auto list = cluster.ask(cluster.find(&NodeInfo::coordinator), ListSegments{});
  if (const auto left = holdingsIn(list)[node.id].segments; left > 0) {
    fail(ErrorKind::Conflict,
         "Node [{}] still has {}: the others lack room, or maxSegmentsToMove is 0. `undrain` takes "
         "the order back",
         nameOf(node), counted(left, "segment"));
  }
}

std::vector<NamedActor> peonsOn(const NodeInfo& node, const Cluster& cluster) {
  return ActorList(cluster).matching("peon@" + node.id.value);
}

/// Its peons publish what they hold and end, and the next ones start on the workers that are enabled.
void renewPeons(const SupervisorId& id, const Cluster& cluster) {
  const auto overlord = cluster.find(&NodeInfo::overlord);
  const auto report = cluster.await(cluster.begin(overlord, GetSupervisor{id}, kRequestTimeout));
  if (auto found = report; found.ok() && !found.value().supervisor.suspended && !found.value().isTerminated) {
    cluster.steady().ask(overlord, SuspendSupervisor{{id, true}});
    cluster.steady().ask(overlord, SuspendSupervisor{{id, false}});
  }
}

void drainWork(const NodeInfo& node, const Cluster& cluster) {
  setWorkerEnabled(node, false, cluster);
  std::set<SupervisorId> supervisors;
  for (const auto& peon : cluster.ask(node.worker, ListPeons{})) {
    supervisors.insert(peon.stream.supervisor);
  }
  const auto earlier = peonsOn(node, cluster);
  for (const auto& id : supervisors) {
    renewPeons(id, cluster);
  }
  for (const auto& peon : earlier) {
    while (ActorList(cluster).at(peon.info.actor.address) != nullptr) {
      cluster.pause(kRoundPause);
    }
  }
  for (const auto& id : supervisors) {
    const auto path = "/druid/indexer/v1/supervisor/" + encodeUrlPart(id.value) + "/status";
    const auto isStarting = [&] {
      auto status = attempt([&] { return cluster.call("GET", path)["payload"]["state"].text; });
      return status.ok() && (status.value() == "PENDING" || status.value() == "STOPPING");
    };
    while (isStarting()) {
      cluster.pause(kRoundPause);
    }
  }
  for (const auto& peon : peonsOn(node, cluster)) {
    Session::note(fmt::format("{} stays, since no other worker can take it", peon.name()));
  }
}

/// The names of the nodes that take no more segments, or no more work.
std::set<std::string> drainedIn(Role role, const Cluster& cluster) {
  std::set<std::string> names;
  if (role == Role::Historical) {
    const auto config = cluster.call("GET", kConfigPath);
    std::ranges::transform(config["decommissioningNodes"].items, std::inserter(names, names.end()),
                           &Json::text);
    return names;
  }
  const ListSettings disabled{std::string(kDisabledWorkerSettings)};
  for (const auto& [key, setting] : cluster.ask(cluster.find(&NodeInfo::metadata), disabled)) {
    names.insert(key.substr(disabled.prefix.size()));
  }
  return names;
}

bool canGiveAway(const NodeInfo& node, Role role, const Cluster& cluster) {
  if (!hasRole(node, role)) {
    return false;
  }
  const auto isHeir = [&, drained = drainedIn(role, cluster)](const NodeInfo& other) {
    return other.id != node.id && hasRole(other, role) && !drained.contains(nameOf(other));
  };
  const bool hasHeir = std::ranges::any_of(cluster.directory().nodes, isHeir);
  if (!hasHeir) {
    Session::note(fmt::format("Node [{}] keeps its {}'s work, since every other is drained, or there is none",
                              nameOf(node), nameOf(role)));
  }
  return hasHeir;
}

}  // namespace

std::map<NodeId, Holding> holdingsIn(const SegmentList& list) {
  std::map<NodeId, Holding> holdings;
  for (const auto& segment : list.published) {
    for (const auto& node : segment.servers) {
      ++holdings[node].segments;
      holdings[node].bytes += segment.bytes;
    }
  }
  return holdings;
}

void settle(const Cluster& cluster) {
  while (!cluster.ask(cluster.find(&NodeInfo::coordinator), Balance{})) {
    cluster.pause(kRoundPause);
  }
}

void drainNode(const NodeInfo& node, Millis limit, const Cluster& cluster) {
  const bool drainsWork = canGiveAway(node, Role::Worker, cluster);
  const bool drainsSegments = canGiveAway(node, Role::Historical, cluster);
  if (!drainsWork && !drainsSegments) {
    fail(ErrorKind::Conflict, "Node [{}] has no historical or worker whose work another node can take",
         nameOf(node));
  }
  cluster.within(
      limit, [] { return "The node is not empty yet; `drain` again waits for that"; },
      [&](const Cluster& limited) {
        if (drainsWork) {
          drainWork(node, limited);
        }
        if (drainsSegments) {
          drainSegments(node, limited);
        }
      });
}

void undrainNode(const NodeInfo& node, const Cluster& cluster) {
  setDraining(node, false, cluster);
  if (node.worker) {
    setWorkerEnabled(node, true, cluster);
  }
}

}  // namespace henge::repl
