// The clients that query one datasource, and have each answer checked.
#pragma once

#include "tests/simulation/cluster.hpp"
#include "tests/simulation/ledger.hpp"

namespace henge::simulation {

class Readers {
 public:
  Readers(World& world, Cluster& cluster, Ledger& ledger);

  /// Queries any broker, at random times, from now on.
  void start();
  /// For the moment after an acknowledgement, when a broker that lags would show.
  void askEveryBroker();
  /// `then` gets null if the query failed, or its answer is stale.
  void ask(const Process& process, std::function<void(std::optional<Seen>)> then);

  /// If not, an error is a broken promise.
  bool mayFail = true;

 private:
  struct Query {
    const Process* process = nullptr;
    Ref<BrokerProtocol> broker;
    CursorId cursor;
    Asking asking;
    std::function<void(std::optional<Seen>)> then;
    Seen seen{};
  };

  void fetch(const Query& query);
  void take(Query query, const Chunk& chunk);
  void noteFailure(const Query& query, const Error& error);

  World& world_;
  Cluster& cluster_;
  Ledger& ledger_;
  Plan plan_;
  /// By process.
  std::map<ProcessNumber, Seen> lastSeen_;
};

}  // namespace henge::simulation
