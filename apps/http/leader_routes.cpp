// Druid's routes that say who is in the cluster, and who leads.
#include "apps/http/gateway.hpp"
#include "apps/http/node_ports.hpp"
#include "apps/http/retention/segment_json.hpp"

namespace henge::http {
namespace {

/// Null if none is in contact.
template <auto Role>
const NodeInfo* leaderOf(const Gateway& gateway) {
  const auto& nodes = gateway.directory().nodes;
  const auto leader = std::ranges::find_if(nodes, [](const NodeInfo& node) { return bool(node.*Role); });
  return leader == nodes.end() ? nullptr : &*leader;
}

/// As in Druid, the address is not quoted.
template <auto Role>
void getLeader(const Call& call, std::string&& /*body*/) {
  const auto* leader = leaderOf<Role>(call.gateway);
  if (leader == nullptr) {
    fail(ErrorKind::Unavailable, "No leader is in contact with this node");
  }
  call.respond({.body = urlOf(leader->facts), .contentType = "text/plain"});
}

template <auto Role>
void getIsLeader(const Call& call, std::string&& /*body*/) {
  const auto* leader = leaderOf<Role>(call.gateway);
  const bool leads = leader != nullptr && leader->id == call.gateway.node();
  call.respond(
      {JsonWriter().beginObject().key("leader").flag(leads).endObject().take(), leads ? 200U : 404U});
}

bool hasJoined(const Call& call) {
  return leaderOf<&NodeInfo::coordinator>(call.gateway) != nullptr;
}

void getSelfDiscovered(const Call& call, std::string&& /*body*/) {
  call.respond({"", hasJoined(call) ? 200U : 503U});
}

void getSelfDiscoveredStatus(const Call& call, std::string&& /*body*/) {
  call.respond({JsonWriter().beginObject().key("selfDiscovered").flag(hasJoined(call)).endObject().take()});
}

template <class HasRole>
void writeNodesOfRole(JsonWriter& out, const Directory& directory, const std::string& role,
                      const HasRole& hasRole) {
  out.key(role).beginArray();
  for (const auto& node : directory.nodes) {
    if (hasRole(node)) {
      out.beginObject().key("host").text(node.facts.host).key("service").text("druid/" + role);
      out.key(node.facts.isHttps ? "tlsPort" : "plaintextPort").count(node.facts.port).endObject();
    }
  }
  out.endArray();
}

void getCluster(const Call& call, std::string&& /*body*/) {
  if (call.flag("full", false)) {
    call.respond(
        unsupportedResponse("The parameter [full] is not supported; sys.servers has more about each node"));
    return;
  }
  const auto& directory = call.gateway.directory();
  JsonWriter out;
  out.beginObject();
  writeNodesOfRole(out, directory, "coordinator",
                   [](const NodeInfo& node) { return node.standsFor.coordinator; });
  writeNodesOfRole(out, directory, "overlord", [](const NodeInfo& node) { return node.standsFor.overlord; });
  writeNodesOfRole(out, directory, "broker", [](const NodeInfo& node) { return bool(node.broker); });
  writeNodesOfRole(out, directory, "historical", [](const NodeInfo& node) { return bool(node.historical); });
  // Druid leaves out only this list when it is empty.
  if (directory.find(&NodeInfo::worker)) {
    writeNodesOfRole(out, directory, "middleManager", [](const NodeInfo& node) { return bool(node.worker); });
  }
  call.respond({out.endObject().take()});
}

}  // namespace

std::vector<Route> leaderRoutes() {
  return {{"GET", "/druid/coordinator/v1/leader", getLeader<&NodeInfo::coordinator>, Need::Monitor},
          {"GET", "/druid/coordinator/v1/isLeader", getIsLeader<&NodeInfo::coordinator>, Need::Nothing},
          {"GET", "/druid/indexer/v1/leader", getLeader<&NodeInfo::overlord>, Need::Monitor},
          {"GET", "/druid/indexer/v1/isLeader", getIsLeader<&NodeInfo::overlord>, Need::Nothing},
          {"GET", "/druid/coordinator/v1/cluster", getCluster, Need::Monitor},
          {"GET", "/status/selfDiscovered", getSelfDiscovered, Need::Monitor},
          {"GET", "/status/selfDiscovered/status", getSelfDiscoveredStatus, Need::Nothing}};
}

}  // namespace henge::http
