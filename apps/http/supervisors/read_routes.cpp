// The routes that show supervisors and change nothing.
#include "apps/http/row_reports.hpp"
#include "apps/http/supervisors/calls.hpp"
#include "apps/http/supervisors/list_json.hpp"
#include "apps/http/supervisors/status_json.hpp"
#include "apps/http/work_states.hpp"
#include "ingest/supervisor/stored_spec.hpp"

namespace henge::http {
namespace {

void sendSupervisorIds(const Call& call, const std::vector<SupervisorEntry>& entries) {
  JsonWriter out;
  out.beginArray();
  for (const auto& entry : entries) {
    if (call.caller->mayRead(entry.stream.datasource)) {
      out.text(entry.stream.supervisor.value);
    }
  }
  call.respond({out.endArray().take()});
}

void listSupervisors(const Call& call, std::string&& /*body*/) {
  const SupervisorListing listing{call.parameters.contains("full"), call.parameters.contains("system")};
  if (!listing.hasSpecs && !listing.hasSystemColumns && !call.flag("state", false)) {
    call.gateway.request(call.gateway.overlord(), ListSupervisors{}, call.unlessFailed(sendSupervisorIds));
    return;
  }
  const auto gathered = [listing](const Call& asked, std::vector<SupervisorReport> reports) {
    std::erase_if(reports, [&](const SupervisorReport& report) {
      return !asked.caller->mayRead(report.supervisor.stream.datasource);
    });
    sendWhenWritten(asked, [listing, reports = std::move(reports), nodes = asked.gateway.directory().nodes] {
      return supervisorListJson(reports, nodes, listing);
    });
  };
  gatherSupervisors(call.gateway, call.unlessFailed(gathered));
}

void getSpec(const Call& call, std::string&& /*body*/) {
  withStoredSupervisor(call, [](const Call& asked, SupervisorEntry supervisor) {
    sendWhenWritten(asked, std::bind_front(shownSpecOf, std::move(supervisor)));
  });
}

void sendStatus(const Call& call, const SupervisorReport& report) {
  const auto now = call.gateway.services().runtime.clock().now();
  call.respond({supervisorStatusJson(report, {call.gateway.directory().nodes, now})});
}

void sendStats(const Call& call, const SupervisorReport& report) {
  call.respond({supervisorStatsJson(report)});
}

void sendHealth(const Call& call, const SupervisorReport& report) {
  const bool isHealthy = conditionOf(report, call.gateway.directory().nodes).isHealthy();
  call.respond({JsonWriter().beginObject().key("healthy").flag(isHealthy).endObject().take(),
                isHealthy ? 200U : 503U});
}

void sendParseErrors(const Call& call, const SupervisorReport& report) {
  JsonWriter out;
  writeBadRows(out, report.progress ? report.progress->rows : RowReport());
  call.respond({out.take()});
}

template <void (*kSend)(const Call&, const SupervisorReport&)>
void getReport(const Call& call, std::string&& /*body*/) {
  call.gateway.request(call.gateway.overlord(), GetSupervisor{{call.id}}, call.unlessFailed(kSend));
}

std::size_t versionsWanted(const Call& call) {
  const auto given = call.parameter("count");
  if (!given) {
    return SIZE_MAX;
  }
  const auto count = parseLong(*given).value_or(0);
  if (count < 1) {
    fail(ErrorKind::InvalidInput, "Parameter [count] must be a whole number above zero, not [{}]",
         excerpt(*given));
  }
  return static_cast<std::size_t>(count);
}

void getHistory(const Call& call, std::string&& /*body*/) {
  const auto found = [count = versionsWanted(call)](const Call& asked, std::vector<SupervisorVersion> all) {
    if (all.empty()) {
      fail(ErrorKind::NotFound, "There has never been a supervisor [{}]", excerpt(asked.id));
    }
    sendWhenWritten(asked, std::bind_front(supervisorHistoryJson, std::move(all), count));
  };
  call.gateway.request(call.gateway.metadata(), ListSupervisorHistory{SupervisorId{call.id}},
                       call.unlessFailed(found));
}

void getHistories(const Call& call, std::string&& /*body*/) {
  const auto found = [count = versionsWanted(call)](const Call& asked, std::vector<SupervisorVersion> all) {
    std::set<SupervisorId> hidden;
    for (const auto& version : all) {
      if (version.supervisor && !asked.caller->mayRead(version.supervisor->stream.datasource)) {
        hidden.insert(version.id);
      }
    }
    std::erase_if(all, [&](const SupervisorVersion& version) { return hidden.contains(version.id); });
    sendWhenWritten(asked, std::bind_front(supervisorHistoriesJson, std::move(all), count));
  };
  call.gateway.request(call.gateway.metadata(), ListSupervisorHistory{}, call.unlessFailed(found));
}

}  // namespace

std::vector<Route> supervisorReadRoutes() {
  return {{"GET", "/druid/indexer/v1/supervisor", listSupervisors, Need::IngestToken},
          {"GET", "/druid/indexer/v1/supervisor/history", getHistories, Need::IngestToken},
          {"GET", "/druid/indexer/v1/supervisor/*", getSpec, Need::ReadSupervisor},
          {"GET", "/druid/indexer/v1/supervisor/*/history", getHistory, Need::ReadSupervisor},
          {"GET", "/druid/indexer/v1/supervisor/*/status", getReport<sendStatus>, Need::ReadSupervisor},
          {"GET", "/druid/indexer/v1/supervisor/*/stats", getReport<sendStats>, Need::ReadSupervisor},
          {"GET", "/druid/indexer/v1/supervisor/*/health", getReport<sendHealth>, Need::ReadSupervisor},
          {"GET", "/druid/indexer/v1/supervisor/*/parseErrors", getReport<sendParseErrors>,
           Need::ReadSupervisor}};
}

}  // namespace henge::http
