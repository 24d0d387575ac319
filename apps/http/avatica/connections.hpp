// The JDBC connections of one node, and their statements. Use it only on the gateway's thread.
#pragma once

#include "apps/http/avatica/limits.hpp"
#include "apps/http/avatica/request.hpp"
#include "apps/http/avatica/result_set.hpp"

namespace henge::http::avatica {

struct Prepared {
  std::string sql;
  std::optional<std::uint64_t> maxRows{};
};

class Statement {
 public:
  explicit Statement(MemoryBudget& memory) : memory_(memory, "A prepared statement") {}
  Statement(const Statement&) = delete;
  Statement& operator=(const Statement&) = delete;

  void prepare(Prepared prepared);
  [[nodiscard]] const std::optional<Prepared>& prepared() const { return prepared_; }

  /// Frees the query of the one before. A null pointer leaves none.
  void replaceResult(std::shared_ptr<ResultSet> result);
  [[nodiscard]] const std::shared_ptr<ResultSet>& result() const { return result_; }

  SteadyTime lastUsed{};

 private:
  std::optional<Prepared> prepared_;
  Reservation memory_;
  std::shared_ptr<ResultSet> result_;
};

struct Connection {
  /// Nobody else may use it.
  std::string caller{};
  /// If its token came as a property, the id alone stands for that token afterwards.
  std::string passwordHash{};
  sql::Context properties{};
  std::map<StatementId, Statement> statements{};
  SteadyTime lastUsed{};
};

class Connections {
 public:
  Connections(Gateway& gateway, Limits limits) : gateway_(gateway), limits_(limits) {}

  /// At the limit, closes the longest idle of those that have no statement, or else of the caller who holds
  /// far more, or else throws.
  void open(const Request& request, const Caller& caller);
  /// Does nothing if there is none.
  void close(const std::string& id);

  [[nodiscard]] bool has(const std::string& id) const { return connections_.contains(id); }

  /// Null if there is none.
  [[nodiscard]] const Connection* find(const std::string& id) const {
    return has(id) ? &connections_.at(id) : nullptr;
  }

  // These count as use, and throw NotFound if there is no such connection.
  Connection& use(const std::string& id);
  StatementId createStatement(const std::string& connection);
  /// Creates it if need be. The driver cannot renew a prepared statement that has expired or was lost in a
  /// restart, but it sends the text with each execution.
  Statement& statementToRun(const std::string& connection, StatementId id);
  /// Throws if it has none. An error is the one answer that the driver does not take for the end of the rows.
  std::shared_ptr<ResultSet> resultOf(const std::string& connection, StatementId id);

  /// Does nothing if there is none.
  void closeStatement(const std::string& connection, StatementId id);

 private:
  void makeRoom(const std::string& caller);
  void sweepSoon();
  void sweep();

  Gateway& gateway_;
  Limits limits_;
  std::map<std::string, Connection> connections_;
  bool sweepIsDue_ = false;
};

}  // namespace henge::http::avatica
