// What a node is told when it starts.
#pragma once

#include "actors/broker/admission.hpp"
#include "actors/broker/tiers.hpp"
#include "actors/node/peers.hpp"
#include "query/cache/memcached.hpp"
#include "storage/election/election.hpp"
#include "storage/metadata_tables.hpp"

namespace henge {

struct NodeOptions {
  std::set<Role> roles;
  /// Holds the metadata store, the segment cache and the push logs.
  Path dataFolder;
  std::string tier{};
  std::uint64_t capacityBytes = UINT64_MAX;
  std::uint32_t taskSlots = 2;
  AdmissionLimits admission{};
  BrokerTiers brokerTiers{};
  /// Where a broker shares its answers. May be null.
  std::shared_ptr<Memcached> memcached{};
  /// Where other nodes reach this one.
  Endpoint address{};
  Seeds seeds{};
  /// Without any, the node leads at once in the roles that it has.
  std::vector<Endpoint> zookeeper{};
  Millis electionTimeout{};
  /// Actors besides the roles that want to know the directory.
  std::vector<Ref<DirectoryUser>> users{};
  /// The caller knows only the address and the version.
  NodeFacts facts{};
  MetadataLimits metadataLimits{};
  /// May be null.
  Ref<GatewayProtocol> gateway{};
  std::string brokerPool{};
  std::function<std::unique_ptr<Election>(ZooKeeperCandidate)> makeElection = makeZooKeeperElection;
};

}  // namespace henge
