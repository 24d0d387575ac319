#include "actors/node/tenure.hpp"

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

template <class P>
Tenure tenureOf(const Ref<P>& actor) {
  return {{{actor.address}}, {actor.template as<DirectoryUser>()}};
}

Tenure beginCoordinating(const Services& services, const RoleStores& stores, Position term, NodeInfo& node) {
  auto& runtime = services.runtime;
  node.coordinatorTerm = term;
  node.metadata = runtime.spawn<Metadata>(services, stores.metadata, term);
  const auto retainer = runtime.spawn<Retainer>(services, node.metadata);
  node.balancer = runtime.spawn<Balancer>();
  node.coordinator = runtime.spawn<Coordinator>(services, node.metadata, node.balancer);
  const auto compactor = runtime.spawn<Compactor>(services, node.metadata);
  return {{{node.metadata.address},
           {retainer.address},
           {node.balancer.address},
           {node.coordinator.address},
           {compactor.address}},
          {node.coordinator.as<DirectoryUser>(), compactor.as<DirectoryUser>()}};
}

Tenure beginServing(const Services& services, const RoleStores& stores, NodeInfo& node) {
  node.loader = services.runtime.spawn<Loader>(services, stores.cache);
  node.historical = services.runtime.spawn<Historical>(services, node, *stores.historical, stores.cachedKeys);
  return {{{node.historical.address}, {node.loader.address}}, {node.historical.as<DirectoryUser>()}};
}

}  // namespace

void RoleStores::open(Role role, const Services& services, const NodeOptions& options) {
  const auto& folder = options.dataFolder;
  if (role == Role::Coordinator && !metadata) {
    createFolders(services.files, folder);
    metadata = std::make_shared<MetadataStore>(folder / "metadata", services.deepStorage,
                                               services.random.next(), options.metadataLimits);
  }
  if (role == Role::Historical && !historical) {
    cache = std::make_shared<const SegmentCache>(services.files, folder / "segment-cache",
                                                 services.deepStorage, services.memory);
    historical =
        std::make_shared<const HistoricalIdentity>(services.files, folder / "historical", services.random);
  }
  if (role == Role::Historical) {
    cachedKeys = cache->keys();
  }
  if (role == Role::Worker && !pushLogs) {
    pushLogs = std::make_shared<PushLogs>(services.files, folder / "push-log", services.random);
  }
}

Tenure beginTenure(Role role, Position term, const TenureMeans& means, NodeInfo& node) {
  const auto& [services, options, stores] = means;
  auto& runtime = services.runtime;
  switch (role) {
    case Role::Coordinator:
      return beginCoordinating(services, stores, term, node);
    case Role::Overlord:
      node.overlordTerm = term;
      return tenureOf(node.overlord = runtime.spawn<Overlord>(services, term));
    case Role::Historical:
      return beginServing(services, stores, node);
    case Role::Worker:
      node.disk = stores.pushLogs->disk();
      return tenureOf(node.worker = runtime.spawn<Worker>(services, stores.pushLogs));
    case Role::Broker:
      break;
  }
  return tenureOf(node.broker = runtime.spawn<Broker>(services, options.admission, options.memcached,
                                                      options.brokerTiers));
}

}  // namespace henge
