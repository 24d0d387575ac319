#include "apps/http/retention/setting_calls.hpp"

#include "storage/audit.hpp"

namespace henge::http {
namespace {

/// What a history covers unless the request says, as in Druid.
constexpr Millis kAuditHistorySpan = 7 * kDay;

}  // namespace

void sendFromSettings(const Call& call, std::string_view prefix, SettingsWriter write) {
  const auto listed = [write = std::move(write)](const Call& asked, ListSettings::Answer settings) {
    sendWrittenLater(asked,
                     [write, settings = std::move(settings)](JsonWriter& out) { write(out, settings); });
  };
  call.gateway.request(call.gateway.metadata(), ListSettings{std::string(prefix)}, call.unlessFailed(listed));
}

void sendAuditHistory(const Call& call, std::string_view prefix) {
  const auto given = intervalParameter(call);
  const auto count = given ? std::nullopt : countParameter(call, "count");
  const auto interval = given.value_or(
      Interval{call.gateway.services().runtime.clock().now() - kAuditHistorySpan, kEternity.end});
  const auto write = [count, interval, key = call.id, under = std::string(prefix)](JsonWriter& out,
                                                                                   const auto& settings) {
    auto history = auditEntriesUnder(under, settings);
    std::erase_if(history, [&](const AuditEntry& entry) {
      return (!key.empty() && entry.key != key) || (!count && !interval.contains(entry.time));
    });
    if (count) {
      std::ranges::reverse(history);
      history.resize(std::min(history.size(), *count));
    }
    out.beginArray();
    for (const auto& entry : history) {
      out.token(writeAuditEntry(entry));
    }
    out.endArray();
  };
  sendFromSettings(call, prefix, write);
}

void commitPosted(const Call& call, std::function<Change()> read) {
  const auto commit = [](const Call& parsed, Change change) {
    parsed.gateway.request(
        parsed.gateway.metadata(), parsed.gateway.services().commitOf(std::move(change)),
        parsed.unlessFailed([](const Call& stored, const Record&) { stored.respond({}); }));
  };
  call.offload(std::move(read), commit);
}

}  // namespace henge::http
