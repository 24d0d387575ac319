// The actors of one role, for as long as a node has it. They start and end together.
#pragma once

#include "actors/node/node_options.hpp"
#include "storage/metadata_store.hpp"
#include "storage/segment_cache.hpp"

namespace henge {

/// What the roles keep on the node's disk. It stays open when a role ends, so that the next tenure fences
/// whatever work the last has left under way.
struct RoleStores {
  std::shared_ptr<MetadataStore> metadata{};
  std::shared_ptr<const SegmentCache> cache{};
  std::shared_ptr<const HistoricalIdentity> historical{};
  /// As of the last open().
  std::vector<std::string> cachedKeys{};
  std::shared_ptr<PushLogs> pushLogs{};

  /// Comes before each tenure. Blocks, and throws if a store does not open.
  void open(Role role, const Services& services, const NodeOptions& options);
};

struct Tenure {
  /// Of an office with a term, the first stops by itself when it finds that it has been replaced.
  std::vector<Ref<Protocol<>>> actors;
  std::vector<Ref<DirectoryUser>> users;
};

using Tenures = std::map<Role, Tenure>;

struct TenureMeans {
  const Services& services;
  const NodeOptions& options;
  const RoleStores& stores;
};

/// Starts the actors, and lists them in `node`. The term is zero unless an office was taken over.
Tenure beginTenure(Role role, Position term, const TenureMeans& means, NodeInfo& node);

}  // namespace henge
