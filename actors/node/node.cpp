#include "actors/node/node.hpp"

#include "actors/node/member.hpp"

namespace henge {
namespace {

NodeInfo describeNode(const Services& services, const NodeOptions& options) {
  NodeInfo node{{fmt::format("{:012x}", services.random.next() >> 16U)}, options.tier, options.taskSlots};
  node.address = options.address;
  node.standsFor = {options.roles.contains(Role::Coordinator), options.roles.contains(Role::Overlord),
                    !options.zookeeper.empty()};
  node.chronicle = services.chronicle;
  node.gateway = options.gateway;
  node.brokerPool = options.brokerPool;
  node.facts = options.facts;
  node.facts.started = services.runtime.clock().now();
  node.facts.processors = services.runtime.compute().lanes();
  node.facts.memoryBytes = services.memory.limitBytes();
  node.facts.capacityBytes = options.capacityBytes;
  return node;
}

std::shared_ptr<Election> electionFor(const NodeInfo& node, const NodeOptions& options) {
  ZooKeeperCandidate candidate{
      {}, node.storageId, node.id.value, node.address.text(), options.electionTimeout};
  for (const auto& server : options.zookeeper) {
    candidate.servers.append(candidate.servers.empty() ? "" : ",").append(server.text());
  }
  return options.makeElection(std::move(candidate));
}

}  // namespace

NodeInfo startNode(const Services& services, NodeOptions options) {
  auto node = describeNode(services, options);
  createFolders(services.files, services.spillFolder);
  removeTemporaries(services.files, services.spillFolder);
  if (node.standsFor.isByElection || std::ranges::any_of(options.roles, usesDeepStorage)) {
    node.storageId = identifyStorage(services.deepStorage, node.id);
    leaveMark(node, services.deepStorage);
  }
  RoleStores stores;
  for (const auto role : options.roles) {
    stores.open(role, services, options);
  }
  Tenures tenures;
  for (const auto role : options.roles) {
    if (!node.standsFor.isByElection || !isOffice(role)) {
      tenures.emplace(role, beginTenure(role, {}, {services, options, stores}, node));
    }
  }
  auto election = node.standsFor.isByElection ? electionFor(node, options) : nullptr;
  node.member = services.runtime.spawn<Member>(
      services,
      Member::Setting{node, std::move(options), std::move(stores), std::move(tenures), std::move(election)});
  return node;
}

}  // namespace henge
