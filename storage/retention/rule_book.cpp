#include "storage/retention/rule_book.hpp"

#include "base/iso_time.hpp"
#include "base/json_time.hpp"

namespace henge {
namespace {

RuleChange readRuleChange(std::string_view json) {
  const JsonDocument document(json);
  const auto root = document.root();
  return {root["key"].text(), root["payload"].text(), root["auditInfo"]["author"].text(),
          root["auditInfo"]["comment"].text(), readTime(root["auditTime"])};
}

/// By the rest of their keys.
std::map<std::string, std::string_view> settingsUnder(std::string_view prefix,
                                                      const std::map<std::string, std::string>& settings) {
  std::map<std::string, std::string_view> found;
  for (auto setting = settings.lower_bound(std::string(prefix));
       setting != settings.end() && setting->first.starts_with(prefix); ++setting) {
    found.emplace(setting->first.substr(prefix.size()), setting->second);
  }
  return found;
}

}  // namespace

RuleBook::RuleBook(const std::map<std::string, std::string>& settings) {
  for (const auto& [datasource, json] : settingsUnder(kRuleSettings, settings)) {
    rules_.emplace(datasource, readRules(json));
  }
  rules_.emplace(kDefaultRules, Rules{Rule{}});
}

Rules RuleBook::ownRulesOf(const std::string& datasource) const {
  const auto own = rules_.find(datasource);
  return own == rules_.end() ? Rules() : own->second;
}

Rules RuleBook::rulesFor(const std::string& datasource) const {
  auto rules = ownRulesOf(datasource);
  std::ranges::copy(rules_.at(std::string(kDefaultRules)), std::back_inserter(rules));
  return rules;
}

std::set<SegmentId> droppedByRules(const Catalog& catalog, Timestamp now) {
  const RuleBook book(catalog.settings);
  std::map<std::string_view, Rules> byDatasource;
  std::set<SegmentId> dropped;
  for (const auto& [id, segment] : catalog.segments) {
    const auto [rules, isNew] = byDatasource.try_emplace(segment.datasource);
    if (isNew) {
      rules->second = book.rulesFor(segment.datasource);
    }
    if (isDropped(rules->second, segment.interval, now)) {
      dropped.insert(dropped.end(), id);
    }
  }
  return dropped;
}

std::map<std::string, std::optional<std::string>> settingsFor(
    const RuleChange& change, Position position, const std::map<std::string, std::string>& settings) {
  const auto historyKeys = fmt::format("{}{}/", kRuleHistorySettings, change.datasource);
  std::map<std::string, std::optional<std::string>> edits{
      {fmt::format("{}{}", kRuleSettings, change.datasource), change.rules},
      {fmt::format("{}{:020}", historyKeys, position.value), writeRuleChange(change)}};
  if (const auto earlier = settingsUnder(historyKeys, settings); earlier.size() >= kRuleChangesKept) {
    edits.emplace(historyKeys + earlier.begin()->first, std::nullopt);
  }
  return edits;
}

std::vector<RuleChange> ruleHistoryIn(const std::map<std::string, std::string>& settings) {
  std::map<std::string, std::string_view> byPosition;
  for (const auto& [key, json] : settingsUnder(kRuleHistorySettings, settings)) {
    byPosition.emplace(key.substr(key.rfind('/')), json);
  }
  std::vector<RuleChange> history;
  history.reserve(byPosition.size());
  for (const auto& [position, json] : byPosition) {
    history.push_back(readRuleChange(json));
  }
  return history;
}

std::string writeRuleChange(const RuleChange& change) {
  JsonWriter out;
  out.beginObject().key("key").text(change.datasource).key("type").text("rules");
  out.key("auditInfo").beginObject().key("author").text(change.author).key("comment").text(change.comment);
  out.endObject().key("payload").text(change.rules).key("auditTime").text(formatTime(change.time));
  return out.endObject().take();
}

}  // namespace henge
