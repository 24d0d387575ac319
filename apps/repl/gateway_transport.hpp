// Reaches the routes of this process's own node, which so needs no HTTP port.
#pragma once

#include "apps/client/transport.hpp"
#include "apps/henge/running_node.hpp"

namespace henge::repl {

/// The node must outlive it.
std::shared_ptr<client::Transport> gatewayTransport(const RunningNode& node);

}  // namespace henge::repl
