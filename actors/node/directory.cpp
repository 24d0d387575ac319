#include "actors/node/directory.hpp"

#include <fmt/format.h>

#include "base/value.hpp"

namespace henge {

void checkFitsIn(const NodeInfo& node, const std::vector<NodeInfo>& others) {
  for (const auto& other : others) {
    if (other.member == node.member) {
      continue;
    }
    if (!node.storageId.empty() && !other.storageId.empty() && node.storageId != other.storageId) {
      fail(ErrorKind::InvalidInput,
           "The nodes at {} and {} have different deep storages; --deep-storage must be the same on both",
           other.address.text(), node.address.text());
    }
    const bool bothCoordinate = node.standsFor.coordinator && other.standsFor.coordinator;
    const bool bothOversee = node.standsFor.overlord && other.standsFor.overlord;
    const bool areRivals =
        (bothCoordinate || bothOversee) && !(node.standsFor.isByElection && other.standsFor.isByElection);
    const bool shareDisk = !node.disk.value.empty() && node.disk == other.disk;
    // A machine that loses power closes no link, and may be back before that is noticed.
    if ((shareDisk || areRivals) && node.address.port != 0 && node.address == other.address) {
      fail(ErrorKind::Unavailable, "The node that was at {} before has yet to time out", node.address.text());
    }
    if (shareDisk) {
      fail(
          ErrorKind::InvalidInput,
          "The nodes at {} and {} have the same push-log/disk-id. If one's --data-dir is a copy, stop it and "
          "delete its push-log, or it will take over streams without their latest pushes",
          other.address.text(), node.address.text());
    }
    if (areRivals) {
      fail(ErrorKind::InvalidInput,
           "The nodes at {} and {} both have the {} role; give both --zookeeper, or leave it out of one's "
           "--roles",
           other.address.text(), node.address.text(), bothCoordinate ? "coordinator" : "overlord");
    }
  }
}

std::string nameOf(const NodeInfo& node) {
  return node.facts.port == 0 ? node.id.value : node.facts.httpAddress();
}

std::optional<Role> findRole(std::string_view name) {
  const auto* role = std::ranges::find_if(kRoles, [&](Role one) { return nameOf(one) == name; });
  return role == kRoles.end() ? std::nullopt : std::optional(*role);
}

Ref<Protocol<>> actorOf(const NodeInfo& node, Role role) {
  const std::array actors{&node.coordinator.address, &node.overlord.address, &node.historical.address,
                          &node.worker.address, &node.broker.address};
  return {*actors.at(static_cast<std::size_t>(role))};
}

bool hasRole(const NodeInfo& node, Role role) {
  if (isOffice(role)) {
    return role == Role::Coordinator ? node.standsFor.coordinator : node.standsFor.overlord;
  }
  return bool(actorOf(node, role));
}

std::vector<std::string> describeRoles(const NodeInfo& node) {
  std::vector<std::string> roles;
  for (const auto role : kRoles) {
    if (hasRole(node, role)) {
      roles.push_back(fmt::format("{}{}", nameOf(role), actorOf(node, role) ? "" : " (standby)"));
    }
  }
  return roles;
}

void setCandidacy(NodeInfo& node, Role role, bool stands) {
  if (isOffice(role)) {
    (role == Role::Coordinator ? node.standsFor.coordinator : node.standsFor.overlord) = stands;
  }
}

void unlist(Role role, NodeInfo& node) {
  switch (role) {
    case Role::Coordinator:
      node.metadata = {};
      node.coordinator = {};
      node.balancer = {};
      node.coordinatorTerm = {};
      break;
    case Role::Overlord:
      node.overlord = {};
      node.overlordTerm = {};
      break;
    case Role::Historical:
      node.historical = {};
      node.loader = {};
      break;
    case Role::Worker:
      node.worker = {};
      node.disk = {};
      break;
    case Role::Broker:
      node.broker = {};
      break;
  }
}

std::vector<ClusterEvent> eventsBetween(const std::vector<NodeInfo>& before,
                                        const std::vector<NodeInfo>& after) {
  std::vector<ClusterEvent> events;
  const auto add = [&](const char* what, const NodeInfo& node) {
    const auto roles = describeRoles(node);
    events.push_back({EventTopic::Node, what, nameOf(node),
                      roles.empty() ? "no roles" : fmt::format("{}", fmt::join(roles, ", "))});
  };
  std::map<NodeId, const NodeInfo*> gone;
  for (const auto& node : before) {
    gone.emplace(node.id, &node);
  }
  for (const auto& node : after) {
    const auto earlier = gone.extract(node.id);
    if (!earlier || describeRoles(*earlier.mapped()) != describeRoles(node)) {
      add(earlier ? "changed" : "joined", node);
    }
  }
  for (const auto& [id, node] : gone) {
    add("left", *node);
  }
  return events;
}

std::optional<Endpoint> parseEndpoint(std::string_view text) {
  const auto colon = text.rfind(':');
  const auto port = colon == std::string_view::npos ? -1 : parseLong(text.substr(colon + 1)).value_or(-1);
  auto host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
  }
  if (host.empty() || host.find('/') != std::string_view::npos || port < 0 || port > UINT16_MAX) {
    return std::nullopt;
  }
  return Endpoint{std::string(host), static_cast<std::uint16_t>(port)};
}

std::vector<NodeInfo> withOnlyLeadersLeading(std::vector<NodeInfo> nodes) {
  std::ranges::sort(nodes, {}, [](const NodeInfo& node) { return std::tie(node.facts.started, node.id); });
  Position coordinatorTerm;
  Position overlordTerm;
  for (const auto& node : nodes) {
    coordinatorTerm = std::max(coordinatorTerm, node.coordinatorTerm);
    overlordTerm = std::max(overlordTerm, node.overlordTerm);
  }
  for (auto& node : nodes) {
    if (node.coordinatorTerm < coordinatorTerm) {
      unlist(Role::Coordinator, node);
    }
    if (node.overlordTerm < overlordTerm) {
      unlist(Role::Overlord, node);
    }
  }
  return nodes;
}

}  // namespace henge
