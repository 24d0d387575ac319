// Druid's routes that say who leads.
#include "apps/http/gateway.hpp"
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
  call.respond({.body = "http://" + addressOf(*leader), .contentType = "text/plain"});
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

}  // namespace

std::vector<Route> leaderRoutes() {
  return {{"GET", "/druid/coordinator/v1/leader", getLeader<&NodeInfo::coordinator>},
          {"GET", "/druid/coordinator/v1/isLeader", getIsLeader<&NodeInfo::coordinator>},
          {"GET", "/druid/indexer/v1/leader", getLeader<&NodeInfo::overlord>},
          {"GET", "/druid/indexer/v1/isLeader", getIsLeader<&NodeInfo::overlord>},
          {"GET", "/status/selfDiscovered", getSelfDiscovered},
          {"GET", "/status/selfDiscovered/status", getSelfDiscoveredStatus}};
}

}  // namespace henge::http
