// Druid's API for retention rules.
#include "apps/http/retention/setting_calls.hpp"
#include "ingest/spec/data_schema.hpp"
#include "storage/retention/rule_book.hpp"

namespace henge::http {
namespace {

void getAllRules(const Call& call, std::string&& /*body*/) {
  sendFromSettings(call, kRuleSettings, [](JsonWriter& out, const auto& settings) {
    const RuleBook book(settings);
    out.beginObject();
    for (const auto& [datasource, rules] : book.all()) {
      out.key(datasource).token(writeRules(rules));
    }
    out.endObject();
  });
}

void getRules(const Call& call, std::string&& /*body*/) {
  sendFromSettings(call, kRuleSettings, [call](JsonWriter& out, const auto& settings) {
    const RuleBook book(settings);
    out.token(
        writeRules(call.parameters.contains("full") ? book.rulesFor(call.id) : book.ownRulesOf(call.id)));
  });
}

void postRules(const Call& call, std::string&& body) {
  if (call.id == kDefaultRules) {
    call.caller->requireClusterAdmin("the default rules");
  }
  commitPosted(call, [call, body = std::move(body)] {
    return PutRules{checkedDatasourceName(call.id), writeRules(readRules(body)), excerpt(call.author),
                    excerpt(call.comment, kKiB)};
  });
}

void getRuleHistory(const Call& call, std::string&& /*body*/) {
  sendAuditHistory(call, kRuleHistorySettings);
}

}  // namespace

std::vector<Route> ruleRoutes() {
  return {{"GET", "/druid/coordinator/v1/rules", getAllRules, Need::Monitor},
          {"GET", "/druid/coordinator/v1/rules/history", getRuleHistory},
          {"GET", "/druid/coordinator/v1/rules/*", getRules, Need::ReadDatasource},
          {"POST", "/druid/coordinator/v1/rules/*", postRules, Need::AdminDatasource},
          {"GET", "/druid/coordinator/v1/rules/*/history", getRuleHistory, Need::ReadDatasource}};
}

}  // namespace henge::http
