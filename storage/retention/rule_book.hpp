// Every datasource's rules and their history, as the catalog's settings hold them.
#pragma once

#include "storage/catalog.hpp"
#include "storage/retention/rules.hpp"

namespace henge {

// What the settings' keys begin with.
inline constexpr std::string_view kRuleSettings = "rules/";
inline constexpr std::string_view kRuleHistorySettings = "rule-history/";

/// The name under which the rules for all datasources are kept.
inline constexpr std::string_view kDefaultRules = "_default";

class RuleBook {
 public:
  /// Ignores other settings.
  explicit RuleBook(const std::map<std::string, std::string>& settings);

  /// By datasource, and always with kDefaultRules.
  [[nodiscard]] const std::map<std::string, Rules>& all() const { return rules_; }
  [[nodiscard]] Rules ownRulesOf(const std::string& datasource) const;
  /// Its own, then the defaults.
  [[nodiscard]] Rules rulesFor(const std::string& datasource) const;

 private:
  std::map<std::string, Rules> rules_;
};

/// The retention policy: those of the used segments that are to be marked unused.
std::set<SegmentId> droppedByRules(const Catalog& catalog, Timestamp now);

}  // namespace henge
