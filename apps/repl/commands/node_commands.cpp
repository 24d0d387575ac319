// The nodes, and moving segments and work between them.
#include "actors/node/directory.hpp"
#include "actors/overlord/disabled_workers.hpp"
#include "apps/repl/actor_list.hpp"
#include "apps/repl/commands/command.hpp"
#include "base/iso_time.hpp"
#include "base/text.hpp"
#include "storage/remote/url.hpp"

namespace henge::repl {
namespace {

constexpr Millis kRoundPause = 200ms;
const std::string kConfigPath = "/druid/coordinator/v1/config";

struct Holding {
  std::uint64_t segments = 0;
  std::uint64_t bytes = 0;
};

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

Json listNodes(const Arguments& arguments) {
  const auto& cluster = arguments.cluster;
  const auto directory = cluster.directory();
  auto list = cluster.await(
      cluster.begin(directory.find(&NodeInfo::coordinator), ListSegments{}, ActorList::kPatience));
  auto holdings = holdingsIn(list.ok() ? list.value() : SegmentList());
  auto rows = listOf();
  for (const auto& node : directory.nodes) {
    const bool isKnown = node.historical && list.ok();
    rows.items.push_back(objectOf({{"node", textOf(nameOf(node))},
                                   {"roles", listOf(describeRoles(node))},
                                   {"tier", node.historical ? textOf(node.tier) : Json()},
                                   {"segments", isKnown ? numberOf(holdings[node.id].segments) : Json()},
                                   {"bytes", isKnown ? numberOf(holdings[node.id].bytes) : Json()},
                                   {"id", textOf(node.id.value)},
                                   {"listen", node.address.port != 0 ? textOf(node.address.text()) : Json()},
                                   {"started", textOf(formatTime(node.facts.started))},
                                   {"version", textOf(node.facts.version)}}));
  }
  return rows;
}

std::string drawNodes(const Json& rows, std::size_t columns) {
  return drawSummary(rows, {"node", "roles", "tier", "segments", "bytes"}, columns);
}

Json checkReady(const Arguments& arguments) {
  const auto& cluster = arguments.cluster;
  std::vector<Cluster::Pending<Done>> answers;
  for (const auto& node : cluster.directory().nodes) {
    if (node.broker) {
      answers.push_back(cluster.begin(node.broker, CheckReady{}, kRequestTimeout));
    }
  }
  arguments.session.lastComparison = answers.empty() ? "no node in contact runs a broker" : "";
  for (auto& answer : answers) {
    if (const auto ready = cluster.await(std::move(answer)); !ready.ok()) {
      arguments.session.lastComparison = ready.error().what();
    }
  }
  return flagOf(arguments.session.lastComparison.empty());
}

void settle(const Cluster& cluster) {
  while (!cluster.ask(cluster.find(&NodeInfo::coordinator), Balance{})) {
    cluster.pause(kRoundPause);
  }
}

Json balance(const Arguments& arguments) {
  arguments.cluster.within(
      arguments.duration("timeout", kMovePatience), [] { return "Segments are still moving, and go on"; },
      settle);
  return listNodes(arguments);
}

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

Json drain(const Arguments& arguments) {
  const auto node = arguments.cluster.findNode(arguments.text(0));
  const bool drainsWork = canGiveAway(node, Role::Worker, arguments.cluster);
  const bool drainsSegments = canGiveAway(node, Role::Historical, arguments.cluster);
  if (!drainsWork && !drainsSegments) {
    fail(ErrorKind::Conflict, "Node [{}] has no historical or worker whose work another node can take",
         nameOf(node));
  }
  arguments.cluster.within(
      arguments.duration("timeout", kMovePatience),
      [] { return "The node is not empty yet; `drain` again waits for that"; },
      [&](const Cluster& cluster) {
        if (drainsWork) {
          drainWork(node, cluster);
        }
        if (drainsSegments) {
          drainSegments(node, cluster);
        }
      });
  return listNodes(arguments);
}

Json undrain(const Arguments& arguments) {
  const auto node = arguments.cluster.findNode(arguments.text(0));
  setDraining(node, false, arguments.cluster);
  if (node.worker) {
    setWorkerEnabled(node, true, arguments.cluster);
  }
  return {};
}

}  // namespace

CommandGroup nodeCommands() {
  return {"Nodes",
          {{"nodes", "", "List the nodes in contact", listNodes, drawNodes},
           {"ready", "", "Say whether every broker can query all that is stored", checkReady, drawValue,
            "wait until (ready)"},
           {"balance", "[timeout=DURATION]", "Even the historicals out, and wait until nothing moves",
            balance, drawNodes},
           {"drain", "NODE [timeout=DURATION]",
            "Move a node's segments and streams to others, and wait for its tasks", drain, drawNodes,
            "drain 10.0.0.7:8888"},
           {"undrain", "NODE", "Let a drained node have segments and work again", undrain}}};
}

}  // namespace henge::repl
