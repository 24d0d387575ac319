// Druid's API for what the catalog holds of segments, whether or not they are loaded.
#include "apps/http/retention/segment_calls.hpp"
#include "base/iso_time.hpp"
#include "base/json_list.hpp"

namespace henge::http {
namespace {

using StoredWriter = std::function<void(JsonWriter& out, const Call& call, Segments& segments)>;

void sendStored(const Call& call, FindSegments wanted, StoredWriter write) {
  const auto found = [write = std::move(write)](const Call& asked, Segments segments) {
    sendWrittenLater(asked, [asked, write, segments = std::move(segments)](JsonWriter& out) mutable {
      keepReadable(segments, *asked.caller);
      sortSegments(segments);
      write(out, asked, segments);
    });
  };
  call.gateway.request(call.gateway.metadata(), std::move(wanted), call.unlessFailed(found));
}

template <void (*kWrite)(JsonWriter&, const Call&, Segments&)>
void getUsed(const Call& call, std::string&& /*body*/) {
  sendStored(call, {segmentsInPath(call), true}, kWrite);
}

void requireUsedSegments(const Call& call, const Segments& segments) {
  if (segments.empty()) {
    fail(ErrorKind::NotFound, "Datasource [{}] has no used segments", excerpt(call.id));
  }
}

void getStoredDatasources(const Call& call, std::string&& /*body*/) {
  const bool withUnused =
      call.parameters.contains("includeUnused") || call.parameters.contains("includeDisabled");
  sendStored(call, {{}, withUnused ? std::nullopt : std::optional(true)},
             [withUnused](JsonWriter& out, const Call& asked, const Segments& segments) {
               writeDatasources(out, segments, !withUnused && asked.parameters.contains("full"));
             });
}

void writeStoredDatasource(JsonWriter& out, const Call& call, Segments& segments) {
  requireUsedSegments(call, segments);
  writeDatasource(out, call.id, segments);
}

void writeStoredSegments(JsonWriter& out, const Call& call, Segments& segments) {
  requireUsedSegments(call, segments);
  writeSegments(out, segments, call.parameters.contains("full"));
}

void postSegmentIntervals(const Call& call, std::string&& body) {
  const auto write = [body = std::move(body)](JsonWriter& out, const Call& asked, Segments& segments) {
    const JsonList list(body);
    std::vector<Interval> listed;
    for (const auto& item : list.items()) {
      listed.push_back(item.parsed(parseInterval));
    }
    if (listed.empty()) {
      fail(ErrorKind::InvalidInput, "The body must list at least one interval");
    }
    std::erase_if(segments, [intervals = condense(std::move(listed))](const SegmentEntry& segment) {
      return intersect(intervals, {segment.interval}).empty();
    });
    writeSegments(out, segments, asked.parameters.contains("full"));
  };
  sendStored(call, {segmentsInPath(call), true}, write);
}

void getStoredSegment(const Call& call, std::string&& /*body*/) {
  const bool withUnused = call.flag("includeUnused", false);
  sendStored(call,
             {{.datasource = call.id, .ids = std::set{SegmentId{call.innerId}}},
              withUnused ? std::nullopt : std::optional(true)},
             [withUnused](JsonWriter& out, const Call& asked, const Segments& segments) {
               if (segments.empty()) {
                 fail(ErrorKind::NotFound, "Datasource [{}] has no {}segment [{}]", excerpt(asked.id),
                      withUnused ? "" : "used ", excerpt(asked.innerId));
               }
               writeSegment(out, segments.front());
             });
}

void writeAllSegments(JsonWriter& out, const Call& call, Segments& segments) {
  const auto datasources = call.values("datasources");
  std::erase_if(segments, [&](const SegmentEntry& segment) {
    return !datasources.empty() && std::ranges::find(datasources, segment.datasource) == datasources.end();
  });
  out.beginArray();
  for (const auto& segment : segments) {
    writeSegmentMembers(out.beginObject(), segment);
    if (call.parameters.contains("includeOvershadowedStatus")) {
      out.key("overshadowed").flag(false).key("replicationFactor").integer(1);
      out.key("numRows").count(segment.rows).key("realtime").flag(false);
    }
    out.endObject();
  }
  out.endArray();
}

/// Pages go by the text of the ids, as Druid's do.
void keepPage(Segments& segments, const Call& call) {
  const auto order = lowerCase(call.parameter("sortOrder").value_or("asc"));
  if (order != "asc" && order != "desc") {
    fail(ErrorKind::InvalidInput, "Parameter [sortOrder] must be ASC or DESC, not [{}]", excerpt(order));
  }
  const auto precedes = [ascends = order == "asc"](const SegmentId& left, const SegmentId& right) {
    return ascends ? left < right : right < left;
  };
  std::ranges::sort(segments, precedes, [](const SegmentEntry& segment) { return segment.file.id; });
  if (const auto last = call.parameter("lastSegmentId")) {
    std::erase_if(segments, [&](const auto& segment) { return !precedes({*last}, segment.file.id); });
  }
  segments.resize(std::min(segments.size(), countParameter(call, "limit").value_or(SIZE_MAX)));
}

void writeUnusedSegments(JsonWriter& out, const Call& call, Segments& segments) {
  keepPage(segments, call);
  out.beginArray();
  for (const auto& segment : segments) {
    writeSegment(out.beginObject().key("dataSegment"), segment);
    out.key("createdDate");
    segment.created == Timestamp() ? out.null() : out.text(formatTime(segment.created));
    out.key("usedStatusLastUpdatedDate").text(formatTime(segment.unusedSince.value()));
    out.key("used").flag(false).key("numRows").count(segment.rows).endObject();
  }
  out.endArray();
}

void getUnusedSegments(const Call& call, std::string&& /*body*/) {
  sendStored(call, {{call.id, intervalParameter(call)}, false}, writeUnusedSegments);
}

}  // namespace

std::vector<Route> storedSegmentRoutes() {
  return {{"GET", "/druid/coordinator/v1/metadata/segments", getUsed<writeAllSegments>, Need::QueryToken},
          {"GET", "/druid/coordinator/v1/metadata/datasources", getStoredDatasources, Need::QueryToken},
          {"GET", "/druid/coordinator/v1/metadata/datasources/*", getUsed<writeStoredDatasource>,
           Need::ReadDatasource},
          {"GET", "/druid/coordinator/v1/metadata/datasources/*/segments", getUsed<writeStoredSegments>,
           Need::ReadDatasource},
          {"POST", "/druid/coordinator/v1/metadata/datasources/*/segments", postSegmentIntervals,
           Need::ReadDatasource},
          {"GET", "/druid/coordinator/v1/metadata/datasources/*/segments/*", getStoredSegment,
           Need::ReadDatasource},
          {"GET", "/druid/coordinator/v1/metadata/datasources/*/unusedSegments", getUnusedSegments,
           Need::ReadDatasource}};
}

}  // namespace henge::http
