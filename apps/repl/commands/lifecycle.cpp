#include "apps/repl/commands/lifecycle.hpp"

#include "actors/node/directory.hpp"
#include "apps/repl/actor_list.hpp"

namespace henge::repl {
namespace {

constexpr Millis kNewsPause = 20ms;
/// For news of a change to reach every node.
constexpr Millis kNewsPatience = 2s;
/// A coordinator may have a whole catalog to restore.
constexpr Millis kStartPatience = 10min;

struct PlacedRole {
  Role role;
  NodeInfo node;
};

void awaitRole(const PlacedRole& placed, bool isThere, const Cluster& cluster) {
  cluster.awaitCondition(kRequestTimeout, "The node has not told the others of the change",
                         [&](const Cluster& limited) {
                           return hasRole(limited.findNode(placed.node.id.value), placed.role) == isThere;
                         });
}

void stopRole(const PlacedRole& placed, const Cluster& cluster) {
  cluster.ask(placed.node.member, StopRole{placed.role});
  awaitRole(placed, false, cluster);
}

/// Null unless the name is a role's with a node.
std::optional<PlacedRole> roleNamedBy(const std::string& name, const Cluster& cluster) {
  const auto sign = name.find('@');
  const auto role = findRole(name.substr(0, sign));
  if (!role || sign == std::string::npos) {
    return std::nullopt;
  }
  return PlacedRole{*role, cluster.findNode(name.substr(sign + 1))};
}

void restartRole(const PlacedRole& placed, const Cluster& cluster) {
  stopRole(placed, cluster.steady());
  placeRole(placed.role, placed.node, cluster.steady());
}

void restartChild(const NamedActor& actor, const ActorList& before, const Cluster& cluster) {
  cluster.ask(actor.member, StopActor{actor.info.actor});
  const auto isHeir = [&](const NamedActor& other) {
    return other.info.kind == actor.info.kind && other.info.label == actor.info.label &&
           before.at(other.info.actor.address) == nullptr;
  };
  cluster.awaitCondition(
      kRequestTimeout, fmt::format("{} has stopped, and none has been started in its place", actor.name()),
      [&](const Cluster& limited) { return std::ranges::any_of(ActorList(limited).all(), isHeir); });
}

}  // namespace

void placeRole(Role role, const NodeInfo& node, const Cluster& cluster) {
  if (node.facts.port == 0) {
    fail(ErrorKind::InvalidInput,
         "Node [{}] is a REPL without an HTTP port, by which roles are known; start it with --roles",
         nameOf(node));
  }
  for (Millis waited{};; waited += kNewsPause) {
    auto started = cluster.await(cluster.begin(node.member, StartRole{role}, kStartPatience));
    if (started.ok() || started.error().kind() != ErrorKind::Unavailable || waited >= kNewsPatience) {
      std::ignore = started.value();
      break;
    }
    cluster.pause(kNewsPause);
  }
  awaitRole({role, node}, true, cluster);
}

void stopByName(const std::string& name, const Cluster& cluster) {
  if (const auto placed = roleNamedBy(name, cluster)) {
    stopRole(*placed, cluster);
    return;
  }
  const auto actor = ActorList(cluster).find(name);
  if (const auto role = findRole(actor.info.kind)) {
    stopRole({*role, cluster.findNode(actor.node)}, cluster);
  } else {
    cluster.ask(actor.member, StopActor{actor.info.actor});
  }
}

void restartByName(const std::string& name, const Cluster& cluster) {
  if (const auto placed = roleNamedBy(name, cluster)) {
    restartRole(*placed, cluster);
    return;
  }
  const ActorList before(cluster);
  const auto actor = before.find(name);
  if (actor.info.tenure) {
    restartRole({*actor.info.tenure, cluster.findNode(actor.node)}, cluster);
  } else {
    restartChild(actor, before, cluster);
  }
}

}  // namespace henge::repl
