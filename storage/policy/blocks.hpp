// Rules that refuse queries.
#pragma once

#include <map>

#include "base/calendar.hpp"
#include "storage/policy/rights.hpp"

namespace re2 {
class RE2;  // NOLINT(readability-identifier-naming)
}

namespace henge {

/// Each datasource that a query names, with the times that it reads. Null where those are not known.
using DatasourceReads = std::map<std::string, std::optional<Intervals>>;

struct JudgedQuery {
  std::string_view caller;
  std::string_view type;
  DatasourceReads reads{};
  /// What Blocks::matchText() gave.
  std::set<std::string> textMatches{};
  /// Where a span without an end is taken to end.
  Timestamp now = kEternity.end;
};

class Blocks {
 public:
  /// Throws InvalidInput.
  void add(const std::string& name, const JsonField& root);

  [[nodiscard]] bool empty() const { return rules_.empty(); }

  /// The rules whose pattern is found in it. Apart from check(), since its work grows with the text.
  [[nodiscard]] std::set<std::string> matchText(std::string_view text) const;

  /// Throws Forbidden, naming the first rule of which all conditions hold.
  void check(const JudgedQuery& query) const;

 private:
  struct Rule {
    std::optional<NamePatterns> datasources{};
    std::optional<NamePatterns> callers{};
    NamePatterns exemptCallers{};
    /// In lower case. Empty for any.
    std::set<std::string> types{};
    std::shared_ptr<const re2::RE2> text{};
    std::optional<Period> longerThan{};
    std::optional<Intervals> touching{};
    std::string message{};

    /// Null unless the conditions on datasources and times hold. Empty where there is nothing to explain.
    [[nodiscard]] std::optional<std::string> faultIn(const DatasourceReads& reads, Timestamp now) const;
    [[nodiscard]] std::optional<std::string> faultIn(const std::string& datasource, const Intervals& times,
                                                     Timestamp now) const;
  };

  std::map<std::string, Rule> rules_;
};

}  // namespace henge
