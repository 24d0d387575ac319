// Druid's API for marking and killing segments. A mark is answered once every broker in contact has it.
#include "apps/http/access/specs.hpp"
#include "apps/http/retention/segment_calls.hpp"
#include "base/iso_time.hpp"
#include "storage/retention/filter_json.hpp"

namespace henge::http {
namespace {

/// For the catalog, then for the brokers: longer than a frozen one takes to count as lost.
constexpr Millis kMarkPatience = 1min;
constexpr Millis kLoadPatience = 30min;

void commitMark(const Call& call, Change change) {
  const auto awaitBrokers = [](const Call& committed, const Record& record) {
    const auto answer = [changed = record.segments.size()](const Call& adopted, Done) {
      JsonWriter out;
      out.beginObject().key("numChangedSegments").count(changed).key("segmentStateChanged").flag(changed > 0);
      adopted.respond({out.endObject().take()});
    };
    committed.gateway.insist(committed.gateway.coordinator(), AwaitQueryable{record.position},
                             committed.unlessFailed(answer), kMarkPatience);
  };
  call.gateway.insist(call.gateway.metadata(), call.gateway.services().commitOf(std::move(change)),
                      call.unlessFailed(awaitBrokers), kMarkPatience);
}

void markUnused(const Call& call, SegmentFilter filter) {
  commitMark(call, MarkUnused{std::move(filter)});
}

/// Historicals load them before the commit, so that no query finds one of them missing.
void loadAndMarkUsed(const Call& call, const Segments& segments) {
  StageSegments stage;
  MarkUsed change;
  for (const auto& segment : segments) {
    if (segment.unusedSince) {
      stage.segments.push_back(segment);
      change.segments.insert(segment.file.id);
    }
  }
  if (!stage.segments.empty() && !call.gateway.directory().find(&NodeInfo::historical)) {
    fail(ErrorKind::Unavailable, "No node with the historical role is in contact to load the segments");
  }
  call.gateway.insist(call.gateway.coordinator(), stage,
                      call.unlessFailed([change](const Call& loaded, Done) { commitMark(loaded, change); }),
                      kLoadPatience);
}

void markUsed(const Call& call, SegmentFilter filter) {
  const auto found = [named = filter.ids.value_or(std::set<SegmentId>())](const Call& asked,
                                                                          const Segments& segments) {
    auto unknown = named;
    for (const auto& segment : segments) {
      unknown.erase(segment.file.id);
    }
    if (!unknown.empty()) {
      fail(ErrorKind::InvalidInput,
           "Datasource [{}] has no segment [{}]; one that was replaced, compacted or killed is gone for good",
           excerpt(asked.id), excerpt(unknown.begin()->value));
    }
    loadAndMarkUsed(asked, segments);
  };
  call.gateway.request(call.gateway.metadata(), FindSegments{std::move(filter)}, call.unlessFailed(found));
}

template <void (*kMark)(const Call&, SegmentFilter)>
void markByBody(const Call& call, std::string&& body) {
  call.offload([datasource = call.id,
                body = std::move(body)] { return readSegmentFilter(datasource, JsonDocument(body).root()); },
               kMark);
}

template <void (*kMark)(const Call&, SegmentFilter)>
void markByPath(const Call& call, std::string&& /*body*/) {
  SegmentFilter filter{call.id};
  if (!call.innerId.empty()) {
    filter.ids = std::set{SegmentId{call.innerId}};
  }
  kMark(call, std::move(filter));
}

void submitKill(const Call& call, const Interval& interval) {
  JsonWriter out;
  out.beginObject().key("type").text("kill").key("dataSource").text(call.id);
  const auto spec = out.key("interval").text(formatInterval(interval)).endObject().take();
  call.gateway.request(
      call.gateway.overlord(),
      PostTask{{describeTaskAs(*call.caller, spec, call.gateway.services().maxTimeChunks), spec}},
      call.unlessFailed([](const Call& posted, const TaskId&) { posted.respond({}); }));
}

void deleteInterval(const Call& call, std::string&& /*body*/) {
  submitKill(call, parseUrlInterval(call.innerId));
}

void deleteDatasource(const Call& call, std::string&& /*body*/) {
  if (call.flag("kill", false)) {
    submitKill(call, parseUrlInterval(requiredParameter(call, "interval")));
  } else if (call.parameters.contains("interval")) {
    // Druid would ignore these, and put the whole datasource out of use.
    fail(ErrorKind::InvalidInput,
         "Parameter [interval] goes with kill=true; to put an interval out of use, post it to markUnused");
  } else if (const auto kill = call.parameter("kill"); kill && lowerCase(*kill) != "false") {
    fail(ErrorKind::InvalidInput, "Parameter [kill] must be true or false, not [{}]", excerpt(*kill));
  } else {
    markUnused(call, {call.id});
  }
}

}  // namespace

std::vector<Route> segmentChangeRoutes() {
  return {
      {"POST", "/druid/coordinator/v1/datasources/*", markByPath<markUsed>, Need::AdminDatasource},
      {"DELETE", "/druid/coordinator/v1/datasources/*", deleteDatasource, Need::AdminDatasource},
      {"POST", "/druid/coordinator/v1/datasources/*/markUsed", markByBody<markUsed>, Need::AdminDatasource},
      {"POST", "/druid/coordinator/v1/datasources/*/markUnused", markByBody<markUnused>,
       Need::AdminDatasource},
      {"POST", "/druid/coordinator/v1/datasources/*/segments/*", markByPath<markUsed>, Need::AdminDatasource},
      {"DELETE", "/druid/coordinator/v1/datasources/*/segments/*", markByPath<markUnused>,
       Need::AdminDatasource},
      {"DELETE", "/druid/coordinator/v1/datasources/*/intervals/*", deleteInterval, Need::AdminDatasource},
      {"POST", "/druid/indexer/v1/datasources/*", markByPath<markUsed>, Need::AdminDatasource},
      {"DELETE", "/druid/indexer/v1/datasources/*", deleteDatasource, Need::AdminDatasource},
      {"POST", "/druid/indexer/v1/datasources/*/markUsed", markByBody<markUsed>, Need::AdminDatasource},
      {"POST", "/druid/indexer/v1/datasources/*/markUnused", markByBody<markUnused>, Need::AdminDatasource},
      {"POST", "/druid/indexer/v1/datasources/*/segments/*", markByPath<markUsed>, Need::AdminDatasource},
      {"DELETE", "/druid/indexer/v1/datasources/*/segments/*", markByPath<markUnused>,
       Need::AdminDatasource}};
}

}  // namespace henge::http
