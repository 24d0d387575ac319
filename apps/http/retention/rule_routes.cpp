// Druid's API for retention rules.
#include "apps/http/retention/segment_calls.hpp"
#include "ingest/spec/data_schema.hpp"
#include "storage/retention/rule_book.hpp"

namespace henge::http {
namespace {

/// What the history covers unless the request says, as in Druid.
constexpr Millis kRuleHistorySpan = 7 * kDay;

using SettingsWriter = std::function<void(JsonWriter& out, const ListSettings::Answer& settings)>;

void sendFromSettings(const Call& call, std::string prefix, SettingsWriter write) {
  const auto listed = [write = std::move(write)](const Call& asked, ListSettings::Answer settings) {
    sendWrittenLater(asked,
                     [write, settings = std::move(settings)](JsonWriter& out) { write(out, settings); });
  };
  call.gateway.request(call.gateway.metadata(), ListSettings{std::move(prefix)}, call.unlessFailed(listed));
}

void getAllRules(const Call& call, std::string&& /*body*/) {
  sendFromSettings(call, std::string(kRuleSettings), [](JsonWriter& out, const auto& settings) {
    const RuleBook book(settings);
    out.beginObject();
    for (const auto& [datasource, rules] : book.all()) {
      out.key(datasource).token(writeRules(rules));
    }
    out.endObject();
  });
}

void getRules(const Call& call, std::string&& /*body*/) {
  sendFromSettings(call, std::string(kRuleSettings), [call](JsonWriter& out, const auto& settings) {
    const RuleBook book(settings);
    out.token(
        writeRules(call.parameters.contains("full") ? book.rulesFor(call.id) : book.ownRulesOf(call.id)));
  });
}

/// By the same rules as in a spec.
std::string datasourceInPath(const Call& call) {
  const JsonDocument named(JsonWriter().beginObject().key("dataSource").text(call.id).endObject().take());
  return readName(named.root()["dataSource"]);
}

void postRules(const Call& call, std::string&& body) {
  const auto read = [call, body = std::move(body)] {
    return PutRules{datasourceInPath(call), writeRules(readRules(body)), excerpt(call.author),
                    excerpt(call.comment, kKiB)};
  };
  const auto commit = [](const Call& parsed, PutRules change) {
    parsed.gateway.request(
        parsed.gateway.metadata(), parsed.gateway.services().commitOf(std::move(change)),
        parsed.unlessFailed([](const Call& stored, const Record&) { stored.respond({}); }));
  };
  call.gateway.offload(call.gateway.services().runtime.drivers(), read, call.unlessFailed(commit));
}

/// As in Druid, an interval gives the earliest first, and a count alone the latest first.
void getRuleHistory(const Call& call, std::string&& /*body*/) {
  const auto given = intervalParameter(call);
  const auto count = given ? std::nullopt : countParameter(call, "count");
  const auto interval = given.value_or(
      Interval{call.gateway.services().runtime.clock().now() - kRuleHistorySpan, kEternity.end});
  const auto write = [count, interval, datasource = call.id](JsonWriter& out, const auto& settings) {
    auto history = ruleHistoryIn(settings);
    std::erase_if(history, [&](const RuleChange& change) {
      return (!datasource.empty() && change.datasource != datasource) ||
             (!count && !interval.contains(change.time));
    });
    if (count) {
      std::ranges::reverse(history);
      history.resize(std::min(history.size(), *count));
    }
    out.beginArray();
    for (const auto& change : history) {
      out.token(writeRuleChange(change));
    }
    out.endArray();
  };
  sendFromSettings(call, std::string(kRuleHistorySettings), write);
}

}  // namespace

std::vector<Route> ruleRoutes() {
  return {{"GET", "/druid/coordinator/v1/rules", getAllRules},
          {"GET", "/druid/coordinator/v1/rules/history", getRuleHistory},
          {"GET", "/druid/coordinator/v1/rules/*", getRules},
          {"POST", "/druid/coordinator/v1/rules/*", postRules},
          {"GET", "/druid/coordinator/v1/rules/*/history", getRuleHistory}};
}

}  // namespace henge::http
