#include "storage/policy/routes.hpp"

#include <re2/re2.h>

#include "storage/policy/fields.hpp"

namespace henge {
namespace {

std::string_view clusterOfRule(const RouteRule* rule) {
  return rule == nullptr ? std::string_view() : rule->cluster;
}

std::string whereRuleLeads(const RouteRule* rule) {
  return clusterOfRule(rule).empty() ? "is in this cluster"
                                     : fmt::format("is routed to cluster [{}]", rule->cluster);
}

}  // namespace

std::string checkedPoolName(std::string_view name) {
  static const RE2 kName("[A-Za-z0-9._-]{1,100}");
  if (!RE2::FullMatch({name.data(), name.size()}, kName)) {
    fail(ErrorKind::InvalidInput,
         "A pool's name has 1 to 100 ASCII letters, digits and ._-; [{}] will not do", excerpt(name));
  }
  return std::string(name);
}

void RouteRules::add(const std::string& name, const JsonField& root,
                     const std::map<std::string, RemoteCluster>& clusters) {
  refuseOtherKeys(root, {"dataSources", "callers", "priority", "pool", "fallback", "cluster", "comment"});
  RouteRule rule{name, *readCondition(root["dataSources"].required()), readCondition(root["callers"]),
                 root["priority"].integerOr(0, INT64_MIN)};
  if (root["pool"].present() == root["cluster"].present()) {
    fail(ErrorKind::InvalidInput, "A route needs either [pool] or [cluster]");
  }
  if (root["pool"].present()) {
    rule.pools.push_back(root["pool"].parsed(checkedPoolName));
    if (root["fallback"].present()) {
      rule.pools.push_back(root["fallback"].parsed(checkedPoolName));
    }
  } else if (root["fallback"].present()) {
    root["fallback"].reject("needs [pool]");
  } else {
    rule.cluster = root["cluster"].text();
    if (!clusters.contains(rule.cluster)) {
      root["cluster"].reject(fmt::format("needs [{}] to be among the clusters", excerpt(rule.cluster)));
    }
  }
  const auto comesBefore = [](const RouteRule& one, const RouteRule& other) {
    return std::tie(other.priority, one.name) < std::tie(one.priority, other.name);
  };
  const auto place = std::ranges::upper_bound(rules_, rule, comesBefore);
  rules_.insert(place, std::move(rule));
}

const RouteRule* RouteRules::find(std::string_view caller, const std::set<std::string>& datasources) const {
  const auto firstRuleThat = [&](const auto& covers) -> const RouteRule* {
    const auto found = std::ranges::find_if(
        rules_, [&](const RouteRule& rule) { return meets(rule.callers, caller) && covers(rule); });
    return found == rules_.end() ? nullptr : &*found;
  };
  if (datasources.empty()) {
    return firstRuleThat(
        [](const RouteRule& rule) { return rule.cluster.empty() && rule.datasources.matchesAll(); });
  }
  const auto ruleOf = [&](const std::string& datasource) {
    return firstRuleThat([&](const RouteRule& rule) { return rule.datasources.matches(datasource); });
  };
  const auto& first = *datasources.begin();
  const auto* earliest = ruleOf(first);
  for (const auto& datasource : datasources) {
    const auto* rule = ruleOf(datasource);
    if (clusterOfRule(rule) != clusterOfRule(earliest)) {
      fail(ErrorKind::InvalidInput, "One query cannot read both [{}], which {}, and [{}], which {}",
           excerpt(first), whereRuleLeads(earliest), excerpt(datasource), whereRuleLeads(rule));
    }
    if (earliest == nullptr || (rule != nullptr && rule < earliest)) {
      earliest = rule;
    }
  }
  return earliest;
}

}  // namespace henge
