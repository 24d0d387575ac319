#include "apps/http/traffic/query_places.hpp"

#include "actors/cursors.hpp"
#include "storage/policy/policy.hpp"

namespace henge::http {

std::variant<QueryPlaces::Number, Allowances::Refusal> QueryPlaces::take(
    Occupant occupant, const std::set<std::string>& datasources) {
  const auto& cluster = occupant.cluster;
  const auto goesThere = [&](const auto& entry) { return entry.second.occupant.cluster == cluster; };
  if (!cluster.empty() && std::ranges::count_if(held_, goesThere) >= kMostForwardedToOneCluster) {
    return Allowances::Refusal{
        fmt::format("Too many queries: this node forwards {} at once to cluster [{}]. Try again later",
                    kMostForwardedToOneCluster, cluster),
        1s};
  }
  const auto& caller = *occupant.caller;
  auto taken = allowances_.take(caller.policy->limits, caller.name, datasources, gateway_.now());
  if (const auto* refusal = std::get_if<Allowances::Refusal>(&taken)) {
    return *refusal;
  }
  auto& places = std::get<Allowances::Places>(taken);
  if (places.empty() && cluster.empty()) {
    return Number{0};
  }
  const auto number = ++lastNumber_;
  const auto expiry = gateway_.after(occupant.timeout, [this, number] { evict(number, queryTimedOut()); });
  held_.emplace(number, Held{std::move(occupant), std::move(places), expiry});
  return number;
}

void QueryPlaces::giveBack(Number number) {
  if (const auto held = held_.extract(number)) {
    gateway_.cancel(held.mapped().expiry);
    allowances_.giveBack(held.mapped().places);
  }
}

bool QueryPlaces::isWanted(Number number) const {
  const auto found = held_.find(number);
  return found != held_.end() && allowances_.areWanted(found->second.places);
}

bool QueryPlaces::cancel(const CancelQuery& message) {
  std::vector<Number> numbers;
  for (const auto& [number, held] : held_) {
    const auto& caller = held.occupant.caller->name;
    if (held.occupant.id == message.id && message.caller.value_or(caller) == caller) {
      numbers.push_back(number);
    }
  }
  for (const auto number : numbers) {
    evict(number, queryCancelled());
  }
  return !numbers.empty();
}

void QueryPlaces::evict(Number number, const Error& reason) {
  if (const auto found = held_.find(number); found != held_.end()) {
    const auto stop = std::move(found->second.occupant.stop);
    giveBack(number);
    stop(reason);
  }
}

}  // namespace henge::http
