// Moves segments and work between nodes, and waits until they have moved.
#pragma once

#include "apps/repl/cluster.hpp"

namespace henge::repl {

struct Holding {
  std::uint64_t segments = 0;
  std::uint64_t bytes = 0;
};

std::map<NodeId, Holding> holdingsIn(const SegmentList& list);

/// Balances until nothing moves.
void settle(const Cluster& cluster);

/// Throws Conflict if no other node can take what it has, and Timeout after the limit.
void drainNode(const NodeInfo& node, Millis limit, const Cluster& cluster);
void undrainNode(const NodeInfo& node, const Cluster& cluster);

}  // namespace henge::repl
