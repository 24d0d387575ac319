// The rules of the directory: which nodes may be in it together, and which of them lead.
#pragma once

#include "messages/membership.hpp"

namespace henge {

/// Throws InvalidInput, with what to change, unless the node may be in one cluster with the others. They may
/// include it.
void checkFitsIn(const NodeInfo& node, const std::vector<NodeInfo>& others);

void unlistCoordinator(NodeInfo& node);
void unlistOverlord(NodeInfo& node);

/// Null unless the text is HOST:PORT.
std::optional<Endpoint> parseEndpoint(std::string_view text);

/// Oldest first. A leader that has been replaced may not know it yet, so only the latest term keeps its
/// actors.
std::vector<NodeInfo> withOnlyLeadersLeading(std::vector<NodeInfo> nodes);

}  // namespace henge
