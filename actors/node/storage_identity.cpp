#include "actors/node/storage_identity.hpp"

#include "base/digest.hpp"
#include "base/log.hpp"

namespace henge {
namespace {

const std::string kStorageIdKey = "storage-id";

/// Of the marks of all nodes that have had this one's address.
std::string markPrefixOf(const NodeInfo& node) {
  return fmt::format("nodes/{}-", digestOf(node.address.text()).value);
}

std::string markKeyOf(const NodeInfo& node) {
  return markPrefixOf(node) + node.id.value;
}

}  // namespace

std::string identifyStorage(DeepStorage& storage, const NodeId& node) {
  if (!storage.read(kStorageIdKey) && storage.create(kStorageIdKey, node.value)) {
    log::info("A new cluster begins in deep storage [{}]", storage.location());
  }
  const auto id = storage.read(kStorageIdKey);
  if (!id) {
    fail(ErrorKind::Unavailable, "Deep storage [{}] does not keep what is written to it", storage.location());
  }
  return std::string(id->bytes());
}

std::string sharedStorageId(DeepStorage& storage, const std::vector<NodeInfo>& others) {
  const auto id = storage.read(kStorageIdKey);
  const auto differs = [&](const NodeInfo& other) {
    return !other.storageId.empty() && other.storageId != id->bytes();
  };
  if (!id || std::ranges::any_of(others, differs)) {
    fail(ErrorKind::InvalidInput,
         "That role needs the cluster's deep storage, which [{}] is not. Start the node with the "
         "cluster's --deep-storage",
         storage.location());
  }
  return std::string(id->bytes());
}

void leaveMark(const NodeInfo& node, DeepStorage& storage) {
  if (!leavesMark(node)) {
    return;
  }
  // A node that was killed could not remove its own.
  for (const auto& key : storage.list("nodes")) {
    if (key.starts_with(markPrefixOf(node))) {
      storage.remove(key);
    }
  }
  // An empty file fits on a full disk.
  std::ignore = storage.create(markKeyOf(node), "");
}

void removeMark(const NodeInfo& node, DeepStorage& storage) {
  if (leavesMark(node)) {
    storage.remove(markKeyOf(node));
  }
}

void checkMarkOf(const NodeInfo& node, DeepStorage& storage) {
  if (!storage.read(markKeyOf(node))) {
    fail(
        ErrorKind::InvalidInput,
        "Deep storage [{}] lacks [{}], which the node at {} wrote to its own, so one is a copy of the other. "
        "To run a copy as a cluster of its own, delete its storage-id",
        storage.location(), markKeyOf(node), node.address.text());
  }
}

void checkSharesStorage(DeepStorage& storage, const Directory& directory) {
  const auto id = storage.read(kStorageIdKey);
  for (const auto& node : directory.nodes) {
    if (node.coordinator && (!id || id->bytes() != node.storageId)) {
      fail(ErrorKind::InvalidInput,
           "This node lacks the cluster's deep storage: [{}] is not it. Send the request to a coordinator, "
           "historical or worker, or start this node with their --deep-storage",
           storage.location());
    }
  }
}

}  // namespace henge
