// How nodes know that they share one deep storage. Its id tells it from any other but a copy. So each node
// also leaves a mark in it when it starts, which a node on a copy cannot see. Every call may block.
#pragma once

#include "messages/membership.hpp"
#include "storage/deep_storage.hpp"

namespace henge {

/// The first node to use a deep storage names it.
std::string identifyStorage(DeepStorage& storage, const NodeId& node);

/// For a node that has not used its deep storage so far. Throws InvalidInput unless that is the others'.
std::string sharedStorageId(DeepStorage& storage, const std::vector<NodeInfo>& others);

/// False for a node that is alone, or uses no deep storage.
inline bool leavesMark(const NodeInfo& node) {
  return node.address.port != 0 && !node.storageId.empty();
}
void leaveMark(const NodeInfo& node, DeepStorage& storage);
void removeMark(const NodeInfo& node, DeepStorage& storage);
/// Throws InvalidInput if it is missing.
void checkMarkOf(const NodeInfo& node, DeepStorage& storage);

/// A node that is only a broker or overlord need not have the coordinator's. Throws InvalidInput.
void checkSharesStorage(DeepStorage& storage, const Directory& directory);

}  // namespace henge
