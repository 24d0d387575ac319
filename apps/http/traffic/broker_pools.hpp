// Chooses the broker for a query. Use it only on the gateway's thread.
#pragma once

#include "apps/http/gateway.hpp"
#include "storage/policy/routes.hpp"

namespace henge::http {

struct PoolBroker {
  Ref<BrokerProtocol> broker;
  NodeId node;
  std::string pool;
};

class BrokerPools {
 public:
  using Taker = std::function<void(const PoolBroker&)>;

  explicit BrokerPools(Gateway& gateway) : gateway_(gateway) {}

  /// The brokers among which a query of that rule may go, or for a null rule the one that takes it.
  /// Throws Unavailable if there are none.
  [[nodiscard]] std::vector<PoolBroker> candidatesFor(const RouteRule* rule) const;

  /// Of one pool. Calls `then` at once if there is no choice.
  void chooseLeastLoaded(std::vector<PoolBroker> candidates, Taker then);

 private:
  /// The brokers are asked, since other nodes send them queries too. Queries that arrive meanwhile are dealt
  /// out by the same answers, so that they do not all go to one.
  struct Poll {
    std::vector<PoolBroker> brokers{};
    std::vector<std::uint64_t> loads{};
    std::size_t unanswered = 0;
    std::vector<Taker> takers{};
  };

  [[nodiscard]] std::vector<PoolBroker> brokersOf(std::string_view pool) const;
  [[nodiscard]] PoolBroker unroutedBroker() const;
  void noteLoad(const std::string& pool, std::size_t broker, std::uint64_t load);

  Gateway& gateway_;
  /// By pool.
  std::map<std::string, Poll> polls_;
};

}  // namespace henge::http
