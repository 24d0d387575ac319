#include "actors/node/directory.hpp"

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
    if ((bothCoordinate || bothOversee) && !(node.standsFor.isByElection && other.standsFor.isByElection)) {
      fail(ErrorKind::InvalidInput,
           "The nodes at {} and {} both have the {} role; give both --zookeeper, or leave it out of one's "
           "--roles",
           other.address.text(), node.address.text(), bothCoordinate ? "coordinator" : "overlord");
    }
  }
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
      node.metadata = {};
      node.coordinator = {};
      node.balancer = {};
    }
    if (node.overlordTerm < overlordTerm) {
      node.overlord = {};
    }
  }
  return nodes;
}

}  // namespace henge
