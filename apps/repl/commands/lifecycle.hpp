// Starts and stops roles and actors. Each call returns once this node's directory shows the change.
#pragma once

#include "apps/repl/cluster.hpp"

namespace henge::repl {

void placeRole(Role role, const NodeInfo& node, const Cluster& cluster);

// These take an actor's name, or ROLE@NODE for a standby too.
void stopByName(const std::string& name, const Cluster& cluster);
void restartByName(const std::string& name, const Cluster& cluster);

}  // namespace henge::repl
