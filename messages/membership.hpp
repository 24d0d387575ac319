// Who is in the cluster. Each process has one member, which has a link with every other.
//
//   member <--Greet--> member        member --DirectoryChanged--> each role on its node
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

struct Endpoint {
  std::string host{};
  std::uint16_t port = 0;

  [[nodiscard]] std::string text() const {
    return (host.find(':') == std::string::npos ? host : '[' + host + ']') + ':' + std::to_string(port);
  }
  friend auto operator<=>(const Endpoint&, const Endpoint&) = default;
};
HENGE_FIELDS(Endpoint, host, port)

/// The roles of which only one node leads, whether this one leads them now or stands by.
struct Candidacy {
  bool coordinator = false;
  bool overlord = false;
  bool isByElection = false;
};
HENGE_FIELDS(Candidacy, coordinator, overlord, isByElection)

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

/// A role that the node lacks, or stands by for, is null.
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
  /// Where other nodes reach it.
  Endpoint address{};
  Candidacy standsFor{};
  /// The record with which it took over. Zero unless it leads by election.
  Position coordinatorTerm{};
  Position overlordTerm{};
};
HENGE_FIELDS(NodeInfo, id, tier, taskSlots, member, metadata, coordinator, overlord, broker, historical,
             worker, balancer, loader, storageId, facts, disk, address, standsFor, coordinatorTerm,
             overlordTerm)

/// One node's own, so two may differ.
struct Directory {
  std::uint64_t version = 0;
  /// That node and those in contact with it, oldest first.
  std::vector<NodeInfo> nodes{};

  /// On the first node that has the role.
  template <class P>
  [[nodiscard]] Ref<P> find(Ref<P> NodeInfo::* role) const {
    const auto found = std::ranges::find_if(nodes, [&](const NodeInfo& node) { return bool(node.*role); });
    return found == nodes.end() ? Ref<P>() : (*found).*role;
  }
};
HENGE_FIELDS(Directory, version, nodes)

struct Contact {
  Endpoint address;
  Ref<MemberProtocol> member;
};
HENGE_FIELDS(Contact, address, member)

struct Acquaintance {
  /// Of `node`. Never zero.
  std::uint64_t version = 0;
  NodeInfo node{};
  std::vector<Contact> peers{};
};
HENGE_FIELDS(Acquaintance, version, node, peers)

struct Greet {
  static constexpr std::string_view kPurpose =
      "This is my node; say what yours runs and whom it knows, once the former has changed";
  using Answer = Acquaintance;

  NodeInfo node;
  std::uint64_t knownVersion = 0;
};
HENGE_FIELDS(Greet, node, knownVersion)

struct MemberProtocol : Protocol<Greet> {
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
