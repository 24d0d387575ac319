// The queries of this node that hold a place under a limit, or run in another cluster.
// Use it only on the gateway's thread.
#pragma once

#include "apps/http/gateway.hpp"
#include "storage/policy/allowances.hpp"

namespace henge::http {

class QueryPlaces {
 public:
  /// Each may keep a thread waiting. By cluster, so that a silent one holds up no other's.
  static constexpr std::int64_t kMostForwardedToOneCluster = 128;

  struct Occupant {
    std::string id;
    CallerPtr caller;
    /// Empty for a query that runs here.
    std::string cluster;
    /// A client that has stopped reading would not learn of a cancellation or timeout, and keep its place.
    std::function<void(const Error& reason)> stop;
    Millis timeout;
  };

  /// Zero for a query that holds nothing.
  using Number = std::uint64_t;

  explicit QueryPlaces(Gateway& gateway) : gateway_(gateway) {}

  [[nodiscard]] std::variant<Number, Allowances::Refusal> take(Occupant occupant,
                                                               const std::set<std::string>& datasources);
  /// May be called again.
  void giveBack(Number number);

  /// Whether another query was refused for want of it.
  [[nodiscard]] bool isWanted(Number number) const;

  /// Says whether there were any.
  bool cancel(const CancelQuery& message);

 private:
  struct Held {
    Occupant occupant;
    Allowances::Places places;
    Ticket expiry;
  };

  void evict(Number number, const Error& reason);

  Gateway& gateway_;
  Allowances allowances_;
  std::map<Number, Held> held_;
  Number lastNumber_ = 0;
};

}  // namespace henge::http
