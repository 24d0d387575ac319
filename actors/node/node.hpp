// Assembles the roles of one process. One process with every role and many with a few run the same code.
#pragma once

#include "actors/node/node_options.hpp"
#include "actors/node/storage_identity.hpp"

namespace henge {

/// Opens the stores first, and throws if one does not open.
NodeInfo startNode(const Services& services, NodeOptions options);

}  // namespace henge
