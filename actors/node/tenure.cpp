#include "actors/node/tenure.hpp"

#include "actors/coordinator/balancer.hpp"
#include "actors/coordinator/compactor.hpp"
#include "actors/coordinator/coordinator.hpp"
#include "actors/metadata/metadata.hpp"
#include "actors/overlord/overlord.hpp"
#include "actors/retention/retainer.hpp"

namespace henge {

Tenure beginCoordinating(const Services& services, std::shared_ptr<MetadataStore> store, Position term,
                         NodeInfo& node) {
  auto& runtime = services.runtime;
  node.coordinatorTerm = term;
  node.metadata = runtime.spawn<Metadata>(services, std::move(store), term);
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

Tenure beginOverseeing(const Services& services, Position term, NodeInfo& node) {
  node.overlordTerm = term;
  node.overlord = services.runtime.spawn<Overlord>(services, term);
  return {{{node.overlord.address}}, {node.overlord.as<DirectoryUser>()}};
}

}  // namespace henge
