// Druid's API for Kafka supervisors.
#include "apps/http/row_reports.hpp"
#include "apps/http/work_states.hpp"
#include "base/iso_time.hpp"

namespace henge::http {
namespace {

void sendSupervisorId(const Call& call, Done /*done*/) {
  call.respond({JsonWriter().beginObject().key("id").text(call.id).endObject().take()});
}

void refuseCompactionSupervisor(std::string_view spec) {
  const JsonDocument document(spec);
  if (const auto type = document.root()["type"]; lowerCase(type.textOr("")) == "autocompact") {
    type.reject("[autocompact] is not supported; post its spec to /druid/coordinator/v1/config/compaction");
  }
}

void postSupervisor(const Call& call, std::string&& body) {
  const auto read = [body = std::move(body)] {
    refuseCompactionSupervisor(body);
    return PostSupervisor{readStreamSpec(body).supervisor};
  };
  call.gateway.offload(call.gateway.services().runtime.drivers(), read,
                       call.unlessFailed([](Call parsed, PostSupervisor posted) {
                         parsed.id = posted.supervisor.stream.supervisor.value;
                         parsed.gateway.request(parsed.gateway.overlord(), std::move(posted),
                                                parsed.unlessFailed(sendSupervisorId));
                       }));
}

void terminateSupervisor(const Call& call, std::string&& /*body*/) {
  call.gateway.request(call.gateway.overlord(), TerminateSupervisor{{call.id}},
                       call.unlessFailed(sendSupervisorId));
}

void writeState(JsonWriter& out, const StreamProgress& progress, const std::string& topic) {
  const auto state = supervisorStateOf(progress, topic);
  out.key("state").text(state).key("detailedState").text(state);
  out.key("healthy").flag(progress.problems.empty()).key("suspended").flag(false);
}

void sendSupervisorIds(const Call& call, const std::vector<SupervisorEntry>& entries) {
  JsonWriter out;
  out.beginArray();
  for (const auto& entry : entries) {
    out.text(entry.stream.supervisor.value);
  }
  call.respond({out.endArray().take()});
}

void sendSupervisorStates(const Call& call, const std::vector<SupervisorReport>& reports) {
  std::string body;
  JsonWriter out;
  out.beginArray();
  for (const auto& [supervisor, progress, groups] : reports) {
    out.beginObject().key("id").text(supervisor.stream.supervisor.value);
    out.key("dataSource").text(supervisor.stream.datasource);
    writeState(out, progress.value_or(StreamProgress()), readStreamSpec(supervisor.spec).source.topic);
    if (call.parameters.contains("full")) {
      // The spec is JSON already.
      body.append(out.key("spec").take()).append(supervisor.spec);
    }
    out.endObject();
  }
  call.respond({body + out.endArray().take()});
}

void listSupervisors(const Call& call, std::string&& /*body*/) {
  const auto state = call.parameters.find("state");
  const bool withStates = call.parameters.contains("full") ||
                          (state != call.parameters.end() && lowerCase(state->second) == "true");
  if (withStates) {
    gatherSupervisors(call.gateway, call.unlessFailed(sendSupervisorStates));
  } else {
    call.gateway.request(call.gateway.overlord(), ListSupervisors{}, call.unlessFailed(sendSupervisorIds));
  }
}

void writeOffsets(JsonWriter& out, const Offsets& offsets, const std::string& topic) {
  out.beginObject();
  for (const auto& [partition, offset] : offsets) {
    if (partition.topic == topic) {
      out.key(std::to_string(partition.number)).integer(offset.value);
    }
  }
  out.endObject();
}

void sendSupervisorStatus(const Call& call, const SupervisorReport& report) {
  const auto topic = readStreamSpec(report.supervisor.spec).source.topic;
  const auto progress = report.progress.value_or(StreamProgress());

  JsonWriter out;
  out.beginObject().key("id").text(call.id);
  out.key("generationTime").text(formatTime(call.gateway.services().runtime.clock().now()));
  out.key("payload").beginObject().key("dataSource").text(report.supervisor.stream.datasource);
  out.key("stream").text(topic).key("partitions").integer(countPartitions(progress, topic));
  writeState(out, progress, topic);
  out.key("recentErrors").beginArray();
  for (const auto& problem : progress.problems) {
    out.beginObject().key("message").text(excerpt(problem, 4 * kKiB)).endObject();
  }
  writeOffsets(out.endArray().key("currentOffsets"), progress.offsets, topic);
  writeOffsets(out.key("publishedOffsets"), progress.published, topic);
  out.key("rowsInMemory").count(progress.rowsInMemory).key("rowsPersisted").count(progress.rowsPersisted);
  out.key("rowsSealed").count(progress.rowsSealed);
  writeRowCounts(out.key("rowStats"), progress.rows);
  writeBadRows(out.key("unparseableEvents"), progress.rows);
  call.respond({out.endObject().endObject().take()});
}

void sendSupervisorSpec(const Call& call, const SupervisorReport& report) {
  call.respond({report.supervisor.spec});
}

template <void (*kSend)(const Call&, const SupervisorReport&)>
void getSupervisor(const Call& call, std::string&& /*body*/) {
  call.gateway.request(call.gateway.overlord(), GetSupervisor{{call.id}}, call.unlessFailed(kSend));
}

}  // namespace

std::vector<Route> supervisorRoutes() {
  return {{"POST", "/druid/indexer/v1/supervisor", postSupervisor},
          {"GET", "/druid/indexer/v1/supervisor", listSupervisors},
          {"GET", "/druid/indexer/v1/supervisor/*", getSupervisor<sendSupervisorSpec>},
          {"GET", "/druid/indexer/v1/supervisor/*/status", getSupervisor<sendSupervisorStatus>},
          {"POST", "/druid/indexer/v1/supervisor/*/terminate", terminateSupervisor},
          {"POST", "/druid/indexer/v1/supervisor/*/shutdown", terminateSupervisor}};
}

}  // namespace henge::http
