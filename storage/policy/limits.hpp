// Rules on how many queries may run at once, and how often they may begin.
#pragma once

#include <map>

#include "base/time.hpp"
#include "storage/policy/rights.hpp"

namespace henge {

struct QueryRate {
  std::int64_t queries = 0;
  Millis period{};
  /// How many may begin at once after a pause.
  std::int64_t burst = 0;

  friend bool operator==(const QueryRate&, const QueryRate&) = default;
};

struct QueryLimit {
  std::optional<NamePatterns> datasources{};
  std::optional<NamePatterns> callers{};
  NamePatterns exemptCallers{};
  // Who has an allowance of their own. With neither, all that match share one.
  bool isPerCaller = false;
  bool isPerDatasource = false;
  std::optional<std::int64_t> concurrent{};
  std::optional<QueryRate> rate{};

  /// Throws InvalidInput.
  static QueryLimit read(const JsonField& root);
};

/// By name.
using QueryLimits = std::map<std::string, QueryLimit>;

}  // namespace henge
