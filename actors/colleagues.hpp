// Whoever leads the coordinator's roles at the time of each request, so that peons, supervisors and runners
// outlive a change of leader. Copies share their aliases, and one actor keeps them pointed.
#pragma once

#include "actors/runtime/runtime.hpp"

namespace henge {

struct Colleagues {
  explicit Colleagues(Runtime& runtime)
      : metadata(runtime.makeAlias<MetadataProtocol>()),
        coordinator(runtime.makeAlias<CoordinatorProtocol>()) {}

  void pointAt(const Directory& directory, Runtime& runtime) const {
    runtime.pointAlias(metadata, directory.find(&NodeInfo::metadata));
    runtime.pointAlias(coordinator, directory.find(&NodeInfo::coordinator));
  }

  Ref<MetadataProtocol> metadata;
  Ref<CoordinatorProtocol> coordinator;
};

}  // namespace henge
