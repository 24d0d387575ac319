// Who is in the cluster. Each process has one member, which has a link with every other.
//
//   member <--Greet--> member        member --DirectoryChanged--> each role on its node
#pragma once

#include "messages/events.hpp"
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
struct GatewayProtocol;

enum class Role : std::uint8_t { Coordinator, Overlord, Historical, Worker, Broker };

inline constexpr std::array kRoles{Role::Coordinator, Role::Overlord, Role::Historical, Role::Worker,
                                   Role::Broker};

constexpr std::string_view nameOf(Role role) {
  constexpr std::array kNames{"coordinator", "overlord", "historical", "worker", "broker"};
  return kNames.at(static_cast<std::size_t>(role));
}

/// Whether only one node leads in it.
constexpr bool isOffice(Role role) {
  return role == Role::Coordinator || role == Role::Overlord;
}

constexpr bool usesDeepStorage(Role role) {
  return role != Role::Overlord && role != Role::Broker;
}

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
  /// Of its HTTP port. The port is zero if it has none.
  std::string host{};
  std::uint16_t port = 0;
  Timestamp started{};
  std::string version{};
  std::uint64_t processors = 0;
  std::uint64_t memoryBytes = 0;
  std::uint64_t capacityBytes = 0;
  bool isHttps = false;

  [[nodiscard]] std::string httpAddress() const { return Endpoint{host, port}.text(); }
};
HENGE_FIELDS(NodeFacts, host, port, started, version, processors, memoryBytes, capacityBytes, isHttps)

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
  /// The record with which it took over. Zero if it has led from its start, without an election.
  Position coordinatorTerm{};
  Position overlordTerm{};
  Ref<ChronicleProtocol> chronicle{};
  Ref<GatewayProtocol> gateway{};
  /// Of a broker. Empty for the pool that takes the queries that no rule routes.
  std::string brokerPool{};
};
HENGE_FIELDS(NodeInfo, id, tier, taskSlots, member, metadata, coordinator, overlord, broker, historical,
             worker, balancer, loader, storageId, facts, disk, address, standsFor, coordinatorTerm,
             overlordTerm, chronicle, gateway, brokerPool)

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

struct ActorInfo {
  Ref<Protocol<>> actor{};
  /// The one that started it, which may have ended, or else its role's own or the member. Null for the
  /// member.
  Ref<Protocol<>> parent{};
  /// Such as "stream-peon".
  std::string kind{};
  /// Tells it from others of its kind. May be empty.
  std::string label{};
  /// The name of its protocol's type.
  std::string protocol{};
  /// Counts the actors that its process has started.
  std::uint64_t number = 0;
  /// The messages, answers and timers that wait for it.
  std::uint64_t mailbox = 0;
  /// The role with which it starts and ends, if it is one of that role's own actors.
  std::optional<Role> tenure{};
};
HENGE_FIELDS(ActorInfo, actor, parent, kind, label, protocol, number, mailbox, tenure)

struct ListActors {
  static constexpr std::string_view kPurpose = "List the actors of your process, oldest first";
  using Answer = std::vector<ActorInfo>;
};
HENGE_FIELDS(ListActors)

struct StartRole {
  static constexpr std::string_view kPurpose =
      "Take on this role, or stand for election to it, until the process ends";
  using Answer = Done;

  Role role = Role::Broker;
};
HENGE_FIELDS(StartRole, role)

struct StopRole {
  static constexpr std::string_view kPurpose =
      "Give up this role at once, and answer when its actors are gone";
  using Answer = Done;

  Role role = Role::Broker;
};
HENGE_FIELDS(StopRole, role)

struct StopActor {
  static constexpr std::string_view kPurpose =
      "Stop this actor, whose parent starts another if there is still work for it";
  using Answer = Done;

  Ref<Protocol<>> actor;
};
HENGE_FIELDS(StopActor, actor)

struct MemberProtocol : Protocol<Greet, ListActors, StartRole, StopRole, StopActor> {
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
