#include "actors/node/node.hpp"

#include "actors/broker/broker.hpp"
#include "actors/historical/historical.hpp"
#include "actors/historical/loader.hpp"
#include "actors/worker/worker.hpp"

namespace henge {
namespace {

std::shared_ptr<Election> electionFor(const NodeInfo& node, const NodeOptions& options) {
  ZooKeeperCandidate candidate{{}, node.storageId,         node.id.value, node.address.text(),
                               {}, options.electionTimeout};
  for (const auto& server : options.zookeeper) {
    candidate.servers.append(candidate.servers.empty() ? "" : ",").append(server.text());
  }
  if (node.standsFor.coordinator) {
    candidate.offices.insert(Office::Coordinator);
  }
  if (node.standsFor.overlord) {
    candidate.offices.insert(Office::Overlord);
  }
  return makeZooKeeperElection(std::move(candidate));
}

/// Starts the coordinator and the overlord, if the node has them; or leaves that to an election.
std::optional<Offices::Setting> arrangeLeading(const Services& services, NodeInfo& node,
                                               NodeOptions& options) {
  std::shared_ptr<MetadataStore> store;
  if (node.standsFor.coordinator) {
    createFolders(services.files, options.dataFolder);
    store = std::make_shared<MetadataStore>(options.dataFolder / "metadata", services.deepStorage,
                                            services.random.next(), options.metadataLimits);
  }
  if (node.standsFor.isByElection) {
    return Offices::Setting{electionFor(node, options), std::move(store)};
  }
  if (store) {
    std::ranges::move(beginCoordinating(services, store, {}, node).users, std::back_inserter(options.users));
  }
  if (node.standsFor.overlord) {
    std::ranges::move(beginOverseeing(services, {}, node).users, std::back_inserter(options.users));
  }
  return std::nullopt;
}

}  // namespace

NodeInfo startNode(const Services& services, NodeOptions options) {
  auto& runtime = services.runtime;
  NodeInfo node{{fmt::format("{:012x}", services.random.next() >> 16U)}, options.tier, options.taskSlots};
  node.address = options.address;
  node.standsFor = {options.roles.contains(Role::Coordinator), options.roles.contains(Role::Overlord),
                    !options.zookeeper.empty()};
  node.facts = std::move(options.facts);
  node.facts.started = runtime.clock().now();
  node.facts.processors = runtime.compute().lanes();
  node.facts.memoryBytes = services.memory.limitBytes();
  node.facts.capacityBytes = options.capacityBytes;
  const auto usesDirectory = [&](auto actor) {
    options.users.push_back(actor.template as<DirectoryUser>());
    return actor;
  };
  createFolders(services.files, services.spillFolder);
  removeTemporaries(services.files, services.spillFolder);
  if (node.standsFor.coordinator || node.standsFor.isByElection || options.roles.contains(Role::Historical) ||
      options.roles.contains(Role::Worker)) {
    node.storageId = identifyStorage(services.deepStorage, node.id);
    leaveMark(node, services.deepStorage);
  }
  auto offices = arrangeLeading(services, node, options);
  if (options.roles.contains(Role::Historical)) {
    const auto cache = std::make_shared<const SegmentCache>(
        services.files, options.dataFolder / "segment-cache", services.deepStorage, services.memory);
    node.loader = runtime.spawn<Loader>(services, cache);
    node.historical = usesDirectory(runtime.spawn<Historical>(
        services, node,
        HistoricalIdentity(services.files, options.dataFolder / "historical", services.random),
        cache->keys()));
  }
  if (options.roles.contains(Role::Worker)) {
    PushLogs logs(services.files, options.dataFolder / "push-log", services.random);
    node.disk = logs.disk();
    node.worker = usesDirectory(runtime.spawn<Worker>(services, std::move(logs)));
  }
  if (options.roles.contains(Role::Broker)) {
    node.broker = usesDirectory(
        runtime.spawn<Broker>(services, options.admission, options.memcached, options.brokerTiers));
  }
  node.member = runtime.spawn<Member>(
      services,
      Member::Setting{node, std::move(options.users), std::move(options.seeds), std::move(offices)});
  return node;
}

}  // namespace henge
