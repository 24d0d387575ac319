// The actors that the overlord hands to whoever runs a task or a stream for it.
#pragma once

#include "messages/overlord.hpp"

namespace henge {

struct Colleagues {
  Ref<MetadataProtocol> metadata;
  Ref<CoordinatorProtocol> coordinator;
};

}  // namespace henge
