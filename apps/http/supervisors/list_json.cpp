#include "apps/http/supervisors/list_json.hpp"

#include "apps/http/supervisors/status_json.hpp"
#include "base/iso_time.hpp"
#include "ingest/supervisor/stored_spec.hpp"

namespace henge::http {
namespace {

/// Druid's mark for a termination.
void writeTombstone(JsonWriter& out, const std::optional<SupervisorEntry>& ended) {
  out.beginObject().key("type").text("noop").key("id").null().key("dataSources").beginArray();
  if (ended) {
    out.text(ended->stream.datasource);
  }
  out.endArray().key("suspended").flag(false).key("source").text("noop").endObject();
}

}  // namespace

std::string supervisorListJson(std::span<const SupervisorReport> reports, std::span<const NodeInfo> nodes,
                               SupervisorListing listing) {
  JsonWriter out;
  out.beginArray();
  for (const auto& report : reports) {
    const auto& supervisor = report.supervisor;
    const auto condition = conditionOf(report, nodes);
    out.beginObject().key("id").text(supervisor.stream.supervisor.value);
    writeSupervisorState(out.key("dataSource").text(supervisor.stream.datasource), report, condition);
    if (listing.hasSpecs) {
      out.key("spec").token(shownSpecOf(supervisor));
    }
    if (listing.hasSystemColumns) {
      out.key("specString").text(shownSpecOf(supervisor));
      out.key("type").text(condition.outline.type()).key("source").text(condition.outline.name());
    }
    out.endObject();
  }
  return out.endArray().take();
}

std::string supervisorHistoryJson(std::span<const SupervisorVersion> versions, std::size_t count) {
  JsonWriter out;
  out.beginArray();
  for (auto end = versions.size(); end > 0 && versions.size() - end < count; --end) {
    const auto& version = versions[end - 1];
    out.beginObject().key("spec");
    if (version.supervisor) {
      out.token(shownSpecOf(*version.supervisor));
    } else {
      writeTombstone(out, end > 1 ? versions[end - 2].supervisor : std::nullopt);
    }
    out.key("version").text(formatTime(version.time)).endObject();
  }
  return out.endArray().take();
}

std::string supervisorHistoriesJson(std::vector<SupervisorVersion> versions, std::size_t count) {
  std::map<SupervisorId, std::vector<SupervisorVersion>> histories;
  for (auto& version : versions) {
    auto& history = histories[version.id];
    history.push_back(std::move(version));
  }
  JsonWriter out;
  out.beginObject();
  for (const auto& [id, history] : histories) {
    out.key(id.value).token(supervisorHistoryJson(history, count));
  }
  return out.endObject().take();
}

}  // namespace henge::http
