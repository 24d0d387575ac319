#include "apps/http/compaction_status.hpp"

#include "ingest/compact/compaction_config.hpp"

namespace henge::http {
namespace {

/// Null for a datasource whose config turns compaction off.
using CompactionStatuses = std::map<std::string, std::optional<CompactionStatus>>;

/// `only` is empty for all.
CompactionStatuses compactionStatusesIn(const Record& snapshot, const std::string& only) {
  Catalog catalog;
  catalog.apply(snapshot);
  CompactionStatuses statuses;
  for (const auto& [datasource, config] : settingsUnder(catalog.settings, kCompactionConfigKey)) {
    statuses[datasource] = std::nullopt;
  }
  for (const auto& [datasource, status] : compactionStatusOf(catalog, compactionPolicyOf(catalog))) {
    statuses[datasource] = status;
  }
  if (only.empty()) {
    return statuses;
  }
  if (!statuses.contains(only)) {
    fail(ErrorKind::NotFound, "Datasource [{}] has no automatic compaction", excerpt(only));
  }
  return {*statuses.find(only)};
}

void withCompactionStatuses(const Call& call, const std::string& only,
                            void (*send)(const Call&, const CompactionStatuses&)) {
  const auto judge = [only, send](const Call& asked, CatalogNews news) {
    asked.offload([only, news = std::move(news)] { return compactionStatusesIn(news.records.at(0), only); },
                  send);
  };
  call.gateway.request(call.gateway.metadata(), FollowCatalog{}, call.unlessFailed(judge));
}

void writeCompactionStatus(JsonWriter& out, const CompactionStatuses::value_type& entry) {
  out.beginObject().key("dataSource").text(entry.first);
  out.key("scheduleStatus").text(entry.second ? "RUNNING" : "NOT_ENABLED").key("message").null();
  const auto status = entry.second.value_or(CompactionStatus());
  for (const auto& [name, tally] :
       {std::pair("AwaitingCompaction", status.awaiting), std::pair("Compacted", status.compacted),
        std::pair("Skipped", status.skipped)}) {
    out.key(fmt::format("bytes{}", name)).count(tally.bytes);
    out.key(fmt::format("segmentCount{}", name)).count(tally.segments);
    out.key(fmt::format("intervalCount{}", name)).count(tally.intervals);
  }
  out.endObject();
}

}  // namespace

void getCompactionStatuses(const Call& call, std::string&& /*body*/) {
  withCompactionStatuses(call, call.parameter("dataSource").value_or(""),
                         [](const Call& asked, const CompactionStatuses& statuses) {
                           JsonWriter out;
                           out.beginObject().key("latestStatus").beginArray();
                           for (const auto& entry : statuses) {
                             writeCompactionStatus(out, entry);
                           }
                           asked.respond({out.endArray().endObject().take()});
                         });
}

void getCompactionStatus(const Call& call, std::string&& /*body*/) {
  withCompactionStatuses(call, call.id, [](const Call& asked, const CompactionStatuses& statuses) {
    JsonWriter out;
    writeCompactionStatus(out, *statuses.begin());
    asked.respond({out.take()});
  });
}

void getCompactionProgress(const Call& call, std::string&& /*body*/) {
  const auto datasource = call.parameter("dataSource").value_or("");
  if (datasource.empty()) {
    fail(ErrorKind::InvalidInput, "Parameter [dataSource] is required");
  }
  withCompactionStatuses(call, datasource, [](const Call& asked, const CompactionStatuses& statuses) {
    const auto bytes = statuses.begin()->second.value_or(CompactionStatus()).awaiting.bytes;
    asked.respond({JsonWriter().beginObject().key("remainingSegmentSize").count(bytes).endObject().take()});
  });
}

}  // namespace henge::http
