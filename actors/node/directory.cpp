#include "actors/node/directory.hpp"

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
    if (!node.disk.value.empty() && node.disk == other.disk) {
      fail(
          ErrorKind::InvalidInput,
          "The nodes at {} and {} have the same push-log/disk-id. If one's --data-dir is a copy, stop it and "
          "delete its push-log, or it will take over streams without their latest pushes",
          other.address.text(), node.address.text());
    }
    const bool bothCoordinate = node.standsFor.coordinator && other.standsFor.coordinator;
    const bool bothOversee = node.standsFor.overlord && other.standsFor.overlord;
    if ((bothCoordinate || bothOversee) && !(node.standsFor.isByElection && other.standsFor.isByElection)) {
      fail(ErrorKind::InvalidInput,
           "The nodes at {} and {} both have the {} role; give both --zookeeper, or leave it out of one's "
           "--roles",
           other.address.text(), node.address.text(), bothCoordinate ? "coordinator" : "overlord");
    }
  }
}

void unlistCoordinator(NodeInfo& node) {
  node.metadata = {};
  node.coordinator = {};
  node.balancer = {};
  node.coordinatorTerm = {};
}

void unlistOverlord(NodeInfo& node) {
  node.overlord = {};
  node.overlordTerm = {};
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
      unlistCoordinator(node);
    }
    if (node.overlordTerm < overlordTerm) {
      unlistOverlord(node);
    }
  }
  return nodes;
}

}  // namespace henge
