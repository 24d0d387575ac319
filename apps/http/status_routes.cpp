// Health, readiness, and what each role is doing.
#include "apps/http/own_node.hpp"
#include "base/json_writer.hpp"

namespace henge::http {
namespace {

/// The Druid release whose API this follows. Clients choose features by it, and refuse a low one.
constexpr std::string_view kDruidVersion = "35.0.0";

void getStatus(const Call& call, std::string&& /*body*/) {
  const auto& memory = call.gateway.services().memory;
  const auto used = memory.usedBytes();
  JsonWriter out;
  out.beginObject().key("version").text(reportedVersion());
  out.key("modules").beginArray().endArray().key("memory").beginObject();
  out.key("maxMemory").count(memory.limitBytes()).key("totalMemory").count(memory.limitBytes());
  out.key("freeMemory")
      .count(memory.limitBytes() - std::min(used, memory.limitBytes()))
      .key("usedMemory")
      .count(used);
  call.respond({out.endObject().endObject().take()});
}

void getHealth(const Call& call, std::string&& /*body*/) {
  call.respond({"true"});
}

void getReadiness(const Call& call, std::string&& /*body*/) {
  call.gateway.request(call.gateway.broker(), CheckReady{}, [call](const Result<Done>& ready) {
    if (ready.ok()) {
      call.respond({});
    } else if (call.caller->rights.has(Privilege::Monitor)) {
      call.respond(errorResponse(ready.error()));
    } else {
      call.respond(errorResponse(
          {ErrorKind::Unavailable,
           "Not all that is stored can be queried; a token with the privilege [monitor] is told what"}));
    }
  });
}

void getLoadStatus(const Call& call, std::string&& /*body*/) {
  call.gateway.request(call.gateway.broker(), CheckReady{}, [call](const Result<Done>& ready) {
    call.respond(
        {JsonWriter().beginObject().key("inventoryInitialized").flag(ready.ok()).endObject().take()});
  });
}

bool hasFigure(const Status& status, std::string_view name, std::string_view value) {
  return std::ranges::any_of(
      status, [&](const auto& figure) { return figure.first == name && figure.second == value; });
}

/// Unlike readiness, no fault elsewhere in the cluster takes this back.
void getServing(const Call& call, std::string&& /*body*/) {
  const auto answer = [](const Call& asked, const Status& status) {
    if (hasFigure(status, "viewVersion", "0")) {
      fail(ErrorKind::Unavailable, "The broker has not yet heard from the coordinator");
    }
    asked.respond({});
  };
  call.gateway.request(ownNodeWith(call.gateway, &NodeInfo::broker, ErrorKind::Unavailable).broker,
                       GetStatus{}, call.unlessFailed(answer));
}

void sendHistoricalReadiness(const Call& call, const Status& status) {
  if (!hasFigure(status, "cacheInitialized", "true")) {
    fail(ErrorKind::Unavailable,
         "The historical has yet to learn from the coordinator what it serves, or to load it");
  }
  call.respond({});
}

void sendHistoricalLoadStatus(const Call& call, const Status& status) {
  const bool hasLoaded = hasFigure(status, "cacheInitialized", "true");
  call.respond({JsonWriter().beginObject().key("cacheInitialized").flag(hasLoaded).endObject().take()});
}

template <auto Send>
void withHistoricalStatus(const Call& call, std::string&& /*body*/) {
  call.gateway.request(ownNodeWith(call.gateway, &NodeInfo::historical).historical, GetStatus{},
                       call.unlessFailed(Send));
}

/// By node, then role.
using RoleStatuses = std::map<std::string, std::map<std::string_view, Status>>;

std::string statusesAsJson(const RoleStatuses& statuses) {
  JsonWriter out;
  out.beginObject();
  for (const auto& [node, roles] : statuses) {
    out.key(node).beginObject();
    for (const auto& [role, status] : roles) {
      out.key(role).beginObject();
      for (const auto& [name, value] : status) {
        out.key(name).text(value);
      }
      out.endObject();
    }
    out.endObject();
  }
  return out.endObject().take();
}

void getRoles(const Call& call, std::string&& /*body*/) {
  // The answer goes out when the last callback lets go of this.
  const std::shared_ptr<RoleStatuses> statuses(
      new RoleStatuses, [respond = call.respond](RoleStatuses* gathered) {
        respond({statusesAsJson(*std::unique_ptr<RoleStatuses>(gathered))});
      });
  for (const auto& node : call.gateway.directory().nodes) {
    const auto ask = [&](std::string_view role, const auto& actor) {
      const auto store = [statuses, role, id = node.id](Result<Status> status) {
        (*statuses)[id.value][role] =
            status.ok() ? std::move(status.value()) : Status{{"error", status.error().what()}};
      };
      if (actor) {
        call.gateway.request(actor, GetStatus{}, store, 2s);
      }
    };
    ask("member", node.member);
    ask("metadata", node.metadata);
    ask("coordinator", node.coordinator);
    ask("balancer", node.balancer);
    ask("overlord", node.overlord);
    ask("broker", node.broker);
    ask("historical", node.historical);
    ask("loader", node.loader);
    ask("worker", node.worker);
  }
}

}  // namespace

std::string reportedVersion() {
  return fmt::format("{}-henge-{}", kDruidVersion, HENGE_VERSION);
}

std::vector<Route> statusRoutes() {
  return {
      {"GET", "/status", getStatus, Need::QueryToken},
      {"GET", "/status/health", getHealth, Need::Nothing},
      {"GET", "/druid/broker/v1/readiness", getReadiness, Need::Nothing},
      {"GET", "/druid/broker/v1/loadstatus", getLoadStatus, Need::Nothing},
      {"GET", "/druid/historical/v1/readiness", withHistoricalStatus<sendHistoricalReadiness>, Need::Nothing},
      {"GET", "/druid/historical/v1/loadstatus", withHistoricalStatus<sendHistoricalLoadStatus>,
       Need::Nothing},
      {"GET", "/henge/v1/serving", getServing, Need::Nothing},
      {"GET", "/henge/v1/roles", getRoles, Need::Monitor}};
}

}  // namespace henge::http
