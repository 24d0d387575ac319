#include "storage/retention/rule_book.hpp"

#include "storage/audit.hpp"

namespace henge {

RuleBook::RuleBook(const std::map<std::string, std::string>& settings) {
  for (const auto& [datasource, json] : findSettings(kRuleSettings, settings)) {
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

}  // namespace henge
