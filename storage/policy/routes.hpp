// Rules that send queries to a pool of brokers, or on to another cluster.
#pragma once

#include <map>

#include "storage/policy/remote_cluster.hpp"
#include "storage/policy/rights.hpp"

namespace henge {

/// Stands for the brokers that were given no pool.
inline constexpr std::string_view kDefaultPool = "_default";

/// Throws InvalidInput.
std::string checkedPoolName(std::string_view name);

struct RouteRule {
  std::string name;
  NamePatterns datasources{};
  std::optional<NamePatterns> callers{};
  std::int64_t priority = 0;
  /// The pool, and then its fallback if it has one. Empty for a rule with a cluster.
  std::vector<std::string> pools{};
  std::string cluster{};
};

class RouteRules {
 public:
  /// Throws InvalidInput, also if the rule's cluster is not among those.
  void add(const std::string& name, const JsonField& root,
           const std::map<std::string, RemoteCluster>& clusters);

  [[nodiscard]] bool empty() const { return rules_.empty(); }

  /// Null if no rule routes the query. Throws InvalidInput if no one cluster has all of the datasources.
  [[nodiscard]] const RouteRule* find(std::string_view caller,
                                      const std::set<std::string>& datasources) const;

 private:
  /// The higher priority first, and equals by name.
  std::vector<RouteRule> rules_;
};

}  // namespace henge
