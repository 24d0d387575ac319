#include "actors/node/node.hpp"

#include "actors/broker/broker.hpp"
#include "actors/coordinator/balancer.hpp"
#include "actors/coordinator/compactor.hpp"
#include "actors/coordinator/coordinator.hpp"
#include "actors/historical/historical.hpp"
#include "actors/historical/loader.hpp"
#include "actors/metadata/metadata.hpp"
#include "actors/overlord/overlord.hpp"
#include "actors/retention/retainer.hpp"
#include "actors/worker/worker.hpp"

namespace henge {
namespace {

const std::string kStorageIdKey = "storage-id";

/// The first node to use a deep storage names it.
std::string identifyStorage(DeepStorage& storage, const NodeId& node) {
  if (!storage.read(kStorageIdKey)) {
    std::ignore = storage.create(kStorageIdKey, node.value);
  }
  const auto id = storage.read(kStorageIdKey);
  if (!id) {
    fail(ErrorKind::Unavailable, "Deep storage [{}] does not keep what is written to it", storage.location());
  }
  return std::string(id->bytes());
}

}  // namespace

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

NodeInfo startNode(const Services& services, NodeOptions options) {
  auto& runtime = services.runtime;
  NodeInfo node{{fmt::format("{:012x}", services.random.next() >> 16U)}, options.tier, options.taskSlots};
  node.address = options.address;
  node.standsFor = {options.roles.contains(Role::Coordinator), options.roles.contains(Role::Overlord)};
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
  if (options.roles.contains(Role::Coordinator)) {
    createFolders(services.files, options.dataFolder);
    node.metadata = runtime.spawn<Metadata>(
        services, std::make_shared<MetadataStore>(options.dataFolder / "metadata", services.deepStorage,
                                                  services.random.next(), options.metadataLimits));
    runtime.spawn<Retainer>(services, node.metadata);
    node.balancer = runtime.spawn<Balancer>();
    node.coordinator = usesDirectory(runtime.spawn<Coordinator>(services, node.metadata, node.balancer));
    usesDirectory(runtime.spawn<Compactor>(services, node.metadata));
  }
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
  if (options.roles.contains(Role::Overlord)) {
    node.overlord = usesDirectory(runtime.spawn<Overlord>(services));
  }
  if (options.roles.contains(Role::Broker)) {
    node.broker = usesDirectory(
        runtime.spawn<Broker>(services, options.admission, options.memcached, options.brokerTiers));
  }
  if (node.metadata || node.historical || node.worker) {
    node.storageId = identifyStorage(services.deepStorage, node.id);
  }
  node.member = runtime.spawn<Member>(
      services, Member::Setting{node, std::move(options.users), std::move(options.seeds)});
  return node;
}

}  // namespace henge
