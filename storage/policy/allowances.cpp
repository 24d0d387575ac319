#include "storage/policy/allowances.hpp"

#include "base/iso_time.hpp"
#include "storage/policy/fields.hpp"

namespace henge {
namespace {

/// A query may name anything, and what it names is kept.
constexpr std::size_t kLongestKeptName = 256;

using Claims = std::map<Allowances::Key, const QueryLimit*>;

Claims claimsOf(const QueryLimits& limits, const std::string& caller,
                const std::set<std::string>& datasources) {
  Claims claims;
  for (const auto& [name, limit] : limits) {
    if (limit.exemptCallers.matches(caller) || !meets(limit.callers, caller)) {
      continue;
    }
    Allowances::Key key{name, limit.isPerCaller ? std::optional(caller) : std::nullopt};
    if (!limit.datasources && !limit.isPerDatasource) {
      claims.emplace(key, &limit);
    }
    for (const auto& datasource : datasources) {
      if (meets(limit.datasources, datasource)) {
        key.datasource =
            limit.isPerDatasource ? std::optional(excerpt(datasource, kLongestKeptName)) : std::nullopt;
        claims.emplace(key, &limit);
      }
    }
  }
  return claims;
}

std::chrono::microseconds spacingOf(const QueryRate& rate) {
  return std::chrono::microseconds(rate.period) / rate.queries;
}

std::string reasonOfLimit(const Allowances::Key& key, std::int64_t queries, std::string_view when) {
  return fmt::format("Too many queries: limit [{}] allows {} {}{}{}. Try again later", key.limit, queries,
                     when, key.caller ? fmt::format(" for caller [{}]", *key.caller) : "",
                     key.datasource ? fmt::format(" on datasource [{}]", *key.datasource) : "");
}

}  // namespace

std::variant<Allowances::Places, Allowances::Refusal> Allowances::take(
    const QueryLimits& limits, const std::string& caller, const std::set<std::string>& datasources,
    SteadyTime now) {
  const Micros time = now.time_since_epoch();
  const auto claims = claimsOf(limits, caller, datasources);
  std::optional<Refusal> longest;
  for (const auto& [key, limit] : claims) {
    auto refusal = refusalBy(key, *limit, time);
    if (refusal && (!longest || refusal->retryAfter > longest->retryAfter)) {
      longest = std::move(refusal);
    }
  }
  if (longest) {
    return *longest;
  }
  if (uses_.size() >= sizeAtNextSweep_) {
    forgetSome(time);
  }
  Places places;
  for (const auto& [key, limit] : claims) {
    auto& use = uses_[key];
    if (const auto& rate = limit->rate) {
      use.wholeAt = (use.rate == *rate ? std::max(use.wholeAt, time) : time) + spacingOf(*rate);
      use.rate = *rate;
    }
    if (limit->concurrent) {
      ++use.running;
      places.push_back(key);
    }
  }
  return places;
}

std::optional<Allowances::Refusal> Allowances::refusalBy(const Key& key, const QueryLimit& limit,
                                                         Micros now) {
  const auto found = uses_.find(key);
  if (found == uses_.end()) {
    return std::nullopt;
  }
  auto& use = found->second;
  if (limit.rate == use.rate) {
    const auto wait = use.wholeAt - now - (spacingOf(use.rate) * (use.rate.burst - 1));
    if (wait > 0ms) {
      const auto when = fmt::format("in {}", formatPeriod({.exact = use.rate.period}));
      return Refusal{reasonOfLimit(key, use.rate.queries, when), std::chrono::ceil<Millis>(wait)};
    }
  }
  if (limit.concurrent && use.running >= *limit.concurrent) {
    use.isWanted = true;
    return Refusal{reasonOfLimit(key, *limit.concurrent, "at once"), 1s};
  }
  return std::nullopt;
}

void Allowances::giveBack(const Places& places) {
  for (const auto& key : places) {
    auto& use = uses_.at(key);
    --use.running;
    use.isWanted = false;
  }
}

bool Allowances::areWanted(const Places& places) const {
  return std::ranges::any_of(places, [&](const Key& key) { return uses_.at(key).isWanted; });
}

void Allowances::forgetSome(Micros now) {
  constexpr std::size_t kLeastBetweenSweeps = 1000;
  std::vector<Micros> wholeTimes;
  wholeTimes.reserve(uses_.size());
  for (const auto& [key, use] : uses_) {
    wholeTimes.push_back(use.wholeAt);
  }
  auto horizon = now;
  if (wholeTimes.size() > kMostKept / 2) {
    const auto lastForgotten = wholeTimes.end() - (kMostKept / 2) - 1;
    std::ranges::nth_element(wholeTimes, lastForgotten);
    horizon = std::max(horizon, *lastForgotten);
  }
  std::erase_if(
      uses_, [&](const auto& entry) { return entry.second.running == 0 && entry.second.wholeAt <= horizon; });
  sizeAtNextSweep_ = uses_.size() + std::max(uses_.size(), kLeastBetweenSweeps);
}

}  // namespace henge
