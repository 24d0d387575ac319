// Lists, replays and discards the events that a supervisor dropped or could not parse.
#include "apps/http/rejects/request.hpp"
#include "base/iso_time.hpp"
#include "base/json_writer.hpp"
#include "base/text.hpp"
#include "ingest/format/text_lines.hpp"

namespace henge::http {
namespace {

constexpr std::size_t kDefaultPageEvents = 100;
constexpr std::size_t kMaxPageEvents = 10'000;

/// In the order of RejectReason.
constexpr std::array<std::string_view, 3> kReasonNames{"late", "early", "unparseable"};

/// Refuses what it does not know, since a misspelled filter would discard everything.
ReasonFilter readReason(const Call& call, const std::string& body, const std::set<std::string>& others = {}) {
  if (!trim(body).empty()) {
    fail(ErrorKind::InvalidInput, "This route takes no body; choose events with ?reason=");
  }
  for (const auto& [name, value] : call.parameters) {
    if (name != "reason" && !others.contains(name)) {
      fail(ErrorKind::InvalidInput, "This route has no parameter [{}]", excerpt(name));
    }
  }
  if (!call.parameters.contains("reason")) {
    return std::nullopt;
  }
  const auto* name = std::ranges::find(kReasonNames, lowerCase(call.parameters.at("reason")));
  if (name == kReasonNames.end() || call.values("reason").size() > 1) {
    fail(ErrorKind::InvalidInput, "Parameter [reason] takes one of late, early and unparseable");
  }
  return static_cast<RejectReason>(name - kReasonNames.begin());
}

void writeReject(JsonWriter& out, const RejectedMessage& message, const RejectedEvent& event) {
  out.beginObject().key("reason").text(kReasonNames.at(static_cast<std::size_t>(event.reason)));
  if (event.reason == RejectReason::Unparseable) {
    out.key("problem").text(event.problem);
  } else {
    out.key("eventTime").text(formatTime(event.time));
  }
  out.key("arrived").text(formatTime(message.arrived));
  const auto& [topic, partition] = message.partition;
  out.key("origin").beginObject().key("type").text(topic.empty() ? "push" : "kafka");
  if (!topic.empty()) {
    out.key("topic").text(topic).key("partition").integer(partition);
    out.key("offset").integer(message.offset.value);
  }
  out.endObject();
  const auto text = message.textOf(event);
  isUtf8(text) ? out.key("event").text(text) : out.key("eventBase64").text(toBase64(text));
  out.endObject();
}

Response describePage(const RejectPage& page, const RejectListing& listing, DeepStorage& storage) {
  JsonWriter out;
  out.beginObject().key("counts").beginObject();
  for (std::size_t at = 0; at < kReasonNames.size(); ++at) {
    out.key(kReasonNames.at(at)).count(countMatching(listing.counts(), static_cast<RejectReason>(at)));
  }
  out.endObject().key("bytes").count(listing.bytes()).key("letGo").count(listing.letGo());
  out.key("events").beginArray();
  auto next = page.offset;
  listing.visit(page, storage, [&](const RejectedMessage& message, const RejectedEvent& event) {
    writeReject(out, message, event);
    ++next;
  });
  out.endArray().key("nextOffset");
  next < countMatching(listing.counts(), page.reason) ? out.count(next) : out.null();
  return {out.endObject().take()};
}

void listRejects(const Call& call, std::string&& body) {
  const RejectPage page{readReason(call, body, {"offset", "limit"}),
                        countParameter(call, "offset").value_or(0),
                        countParameter(call, "limit").value_or(kDefaultPageEvents)};
  if (page.limit > kMaxPageEvents) {
    fail(ErrorKind::InvalidInput, "Parameter [limit] must be at most {}", kMaxPageEvents);
  }
  std::make_shared<RejectsRequest>(call, RejectsRequest::Lister(std::bind_front(describePage, page)))
      ->start();
}

Response describeReplay(const RejectRewrite& replay) {
  JsonWriter out;
  out.beginObject().key("stored").count(replay.stored).key("filtered").count(replay.filtered);
  return {out.key("kept").count(replay.kept).endObject().take()};
}

Response describeDiscard(const RejectRewrite& discard) {
  JsonWriter out;
  out.beginObject().key("discarded").count(discard.discarded);
  return {out.key("kept").count(discard.kept).endObject().take()};
}

template <bool kReplays>
void rewriteRejects(const Call& call, std::string&& body) {
  const RejectsRequest::Rewriting job{kReplays, readReason(call, body),
                                      kReplays ? describeReplay : describeDiscard};
  std::make_shared<RejectsRequest>(call, job)->start();
}

}  // namespace

std::vector<Route> rejectRoutes() {
  return {{"GET", "/henge/v1/supervisors/*/rejects", listRejects, Need::ReadSupervisor},
          {"DELETE", "/henge/v1/supervisors/*/rejects", rewriteRejects<false>, Need::WriteSupervisor},
          {"POST", "/henge/v1/supervisors/*/rejects/replay", rewriteRejects<true>, Need::WriteSupervisor}};
}

}  // namespace henge::http
