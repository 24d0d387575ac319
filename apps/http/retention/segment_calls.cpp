#include "apps/http/retention/segment_calls.hpp"

#include "base/iso_time.hpp"

namespace henge::http {

SegmentFilter segmentsInPath(const Call& call) {
  return {call.id.empty() ? std::nullopt : std::optional(call.id)};
}

Interval parseUrlInterval(std::string text) {
  std::ranges::replace(text, '_', '/');
  return parseInterval(text);
}

std::optional<Interval> intervalParameter(const Call& call) {
  const auto given = call.parameters.find("interval");
  return given == call.parameters.end() ? std::nullopt : std::optional(parseUrlInterval(given->second));
}

std::optional<std::size_t> countParameter(const Call& call, const std::string& name) {
  const auto given = call.parameters.find(name);
  if (given == call.parameters.end()) {
    return std::nullopt;
  }
  const auto count = parseLong(given->second).value_or(-1);
  if (count < 0) {
    fail(ErrorKind::InvalidInput, "Parameter [{}] must be a whole number of at least 0, not [{}]", name,
         excerpt(given->second));
  }
  return count;
}

const std::string& requiredParameter(const Call& call, const std::string& name) {
  const auto given = call.parameters.find(name);
  if (given == call.parameters.end()) {
    fail(ErrorKind::InvalidInput, "Parameter [{}] is required", name);
  }
  return given->second;
}

void sendWrittenLater(const Call& call, std::function<void(JsonWriter&)> write) {
  call.gateway.offload(
      call.gateway.services().runtime.drivers(),
      [write = std::move(write)] {
        JsonWriter out;
        write(out);
        const unsigned status = out.size() == 0 ? 204 : 200;
        return Response{out.take(), status};
      },
      call.unlessFailed(
          [](const Call& written, Response response) { written.respond(std::move(response)); }));
}

void keepReadable(Segments& segments, const Caller& caller) {
  std::erase_if(segments, [&](const SegmentEntry& segment) { return !caller.mayRead(segment.datasource); });
}

void sortSegments(Segments& segments) {
  std::ranges::sort(segments, {}, [](const SegmentEntry& segment) {
    auto [version, partition] = nameOf(segment.file.id);
    return std::tuple(std::string_view(segment.datasource), segment.interval, std::move(version), partition);
  });
}

}  // namespace henge::http
