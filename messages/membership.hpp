// Who is in the cluster. Each process has one member; that of the coordinator's node keeps the directory.
//
//   member --Join--> coordinator's member        member --DirectoryChanged--> each role on its node
#pragma once

#include "messages/protocol.hpp"
#include "storage/placement.hpp"
#include "storage/stream_entry.hpp"

namespace henge {

struct MemberProtocol;
struct MetadataProtocol;
struct CoordinatorProtocol;
struct OverlordProtocol;
struct BrokerProtocol;
struct HistoricalProtocol;
struct WorkerProtocol;
struct BalancerProtocol;
struct LoaderProtocol;

/// Only for people to read.
struct NodeFacts {
  /// Of its HTTP port.
  std::string host{};
  std::uint16_t port = 0;
  Timestamp started{};
  std::string version{};
  std::uint64_t processors = 0;
  std::uint64_t memoryBytes = 0;
  std::uint64_t capacityBytes = 0;
};
HENGE_FIELDS(NodeFacts, host, port, started, version, processors, memoryBytes, capacityBytes)

/// A role that the node lacks is null.
struct NodeInfo {
  NodeId id;
  std::string tier{};
  std::uint32_t taskSlots = 0;
  Ref<MemberProtocol> member{};
  Ref<MetadataProtocol> metadata{};
  Ref<CoordinatorProtocol> coordinator{};
  Ref<OverlordProtocol> overlord{};
  Ref<BrokerProtocol> broker{};
  Ref<HistoricalProtocol> historical{};
  Ref<WorkerProtocol> worker{};
  Ref<BalancerProtocol> balancer{};
  Ref<LoaderProtocol> loader{};
  /// Tells one deep storage from another, wherever it is mounted. Empty if the node uses none.
  std::string storageId{};
  NodeFacts facts{};
  /// Of a worker.
  DiskId disk{};
};
HENGE_FIELDS(NodeInfo, id, tier, taskSlots, member, metadata, coordinator, overlord, broker, historical,
             worker, balancer, loader, storageId, facts, disk)

struct Directory {
  std::uint64_t version = 0;
  /// In the order in which they joined.
  std::vector<NodeInfo> nodes{};

  /// On the first node that has the role.
  template <class P>
  [[nodiscard]] Ref<P> find(Ref<P> NodeInfo::* role) const {
    const auto found = std::ranges::find_if(nodes, [&](const NodeInfo& node) { return bool(node.*role); });
    return found == nodes.end() ? Ref<P>() : (*found).*role;
  }
};
HENGE_FIELDS(Directory, version, nodes)

struct Join {
  static constexpr std::string_view kPurpose =
      "List this node while it lives; answer once the directory is newer";
  using Answer = Directory;

  NodeInfo node;
  std::uint64_t knownVersion = 0;
};
HENGE_FIELDS(Join, node, knownVersion)

struct MemberProtocol : Protocol<Join> {
  static constexpr std::string_view kRole = "node";
};

struct DirectoryChanged {
  static constexpr std::string_view kPurpose = "Use these actors from now on";
  using Answer = Done;

  Directory directory;
};
HENGE_FIELDS(DirectoryChanged, directory)

struct DirectoryUser : Protocol<DirectoryChanged> {};

}  // namespace henge
