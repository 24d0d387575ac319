#include "apps/http/traffic/broker_pools.hpp"

#include <fmt/format.h>

namespace henge::http {
namespace {

constexpr Millis kLoadPatience = 250ms;
/// So that a broker that does not say is taken only if none does.
constexpr std::uint64_t kUnknownLoad = UINT32_MAX;

bool isBrokerOf(const NodeInfo& node, std::string_view pool) {
  return node.broker && (node.brokerPool.empty() ? kDefaultPool : node.brokerPool) == pool;
}

}  // namespace

std::vector<PoolBroker> BrokerPools::candidatesFor(const RouteRule* rule) const {
  if (rule == nullptr) {
    return {unroutedBroker()};
  }
  for (const auto& pool : rule->pools) {
    if (auto brokers = brokersOf(pool); !brokers.empty()) {
      return brokers;
    }
  }
  fail(ErrorKind::Unavailable, "Route [{}] sends the query to pool [{}], of which no broker is in contact",
       rule->name, fmt::join(rule->pools, "] or ["));
}

std::vector<PoolBroker> BrokerPools::brokersOf(std::string_view pool) const {
  std::vector<PoolBroker> brokers;
  for (const auto& node : gateway_.directory().nodes) {
    if (isBrokerOf(node, pool)) {
      brokers.push_back({node.broker, node.id, std::string(pool)});
    }
  }
  return brokers;
}

PoolBroker BrokerPools::unroutedBroker() const {
  const NodeInfo* chosen = nullptr;
  for (const auto& node : gateway_.directory().nodes) {
    if (isBrokerOf(node, kDefaultPool) && (chosen == nullptr || node.id == gateway_.node())) {
      chosen = &node;
    }
  }
  if (chosen == nullptr) {
    // Has its own words for a cluster without any broker.
    std::ignore = gateway_.broker();
    fail(ErrorKind::Unavailable, "No rule routes the query, and every broker in contact is in a pool");
  }
  return {chosen->broker, chosen->id, std::string(kDefaultPool)};
}

void BrokerPools::chooseLeastLoaded(std::vector<PoolBroker> candidates, Taker then) {
  if (candidates.size() == 1) {
    then(candidates.front());
    return;
  }
  const auto pool = candidates.front().pool;
  auto& poll = polls_[pool];
  poll.takers.push_back(std::move(then));
  if (poll.takers.size() > 1) {
    return;
  }
  // The first of equals is taken, which must not be the same one on every node.
  std::ranges::shuffle(candidates, std::minstd_rand(gateway_.services().random.next()));
  poll.brokers = std::move(candidates);
  poll.unanswered = poll.brokers.size();
  poll.loads.resize(poll.brokers.size());
  for (std::size_t at = 0; at < poll.brokers.size(); ++at) {
    const auto note = [this, pool, at](Result<std::uint64_t> load) {
      noteLoad(pool, at, load.ok() ? load.value() : kUnknownLoad);
    };
    gateway_.request(poll.brokers[at].broker, CountQueries{}, note, kLoadPatience);
  }
}

void BrokerPools::noteLoad(const std::string& pool, std::size_t broker, std::uint64_t load) {
  auto& open = polls_.at(pool);
  open.loads.at(broker) = load;
  if (--open.unanswered > 0) {
    return;
  }
  auto poll = std::move(open);
  polls_.erase(pool);
  for (const auto& take : poll.takers) {
    const auto least = std::ranges::min_element(poll.loads);
    ++*least;
    take(poll.brokers.at(least - poll.loads.begin()));
  }
}

}  // namespace henge::http
