// The rules of the directory: which nodes may be in it together, and which of them lead.
#pragma once

#include "messages/membership.hpp"

namespace henge {

/// Throws InvalidInput, with what to change, unless the node may be in one cluster with the others. They may
/// include it.
void checkFitsIn(const NodeInfo& node, const std::vector<NodeInfo>& others);

/// Its HTTP address, or its id if it has none.
std::string nameOf(const NodeInfo& node);

std::optional<Role> findRole(std::string_view name);

/// The one that goes by the role's name. Null if the node lacks the role, or stands by for it.
Ref<Protocol<>> actorOf(const NodeInfo& node, Role role);
/// Also if it only stands by for it.
bool hasRole(const NodeInfo& node, Role role);
/// For people. An office that it does not lead is marked as a standby.
std::vector<std::string> describeRoles(const NodeInfo& node);

/// Does nothing unless the role is an office.
void setCandidacy(NodeInfo& node, Role role, bool stands);
/// Forgets the role's actors.
void unlist(Role role, NodeInfo& node);

/// Who has joined, left or changed roles.
std::vector<ClusterEvent> eventsBetween(const std::vector<NodeInfo>& before,
                                        const std::vector<NodeInfo>& after);

/// Null unless the text is HOST:PORT.
std::optional<Endpoint> parseEndpoint(std::string_view text);

/// Oldest first. A leader that has been replaced may not know it yet, so only the latest term keeps its
/// actors.
std::vector<NodeInfo> withOnlyLeadersLeading(std::vector<NodeInfo> nodes);

}  // namespace henge
