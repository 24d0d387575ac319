// The actors of a role that only one node leads, for as long as this one does.
#pragma once

#include "actors/services.hpp"
#include "storage/metadata_store.hpp"

namespace henge {

struct Tenure {
  /// The first stops by itself when it finds that it has been replaced.
  std::vector<Ref<Protocol<>>> actors;
  std::vector<Ref<DirectoryUser>> users;
};

// Each starts its actors and lists them in `node`. The term is zero where there is no election.
Tenure beginCoordinating(const Services& services, std::shared_ptr<MetadataStore> store, Position term,
                         NodeInfo& node);
Tenure beginOverseeing(const Services& services, Position term, NodeInfo& node);

}  // namespace henge
