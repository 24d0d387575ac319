#include "apps/http/avatica/connections.hpp"

#include "base/text.hpp"

namespace henge::http::avatica {

void Statement::prepare(Prepared prepared) {
  memory_.resize(prepared.sql.size());
  prepared_ = std::move(prepared);
}

void Statement::replaceResult(std::shared_ptr<ResultSet> result) {
  if (const auto before = std::exchange(result_, std::move(result))) {
    before->close({ErrorKind::Cancelled, "The statement was closed, or executed again"});
  }
}

void Connections::open(const Request& request, const Caller& caller) {
  const auto& id = request.connection;
  // The driver sends a request again when it gets no answer, so an id may be open already.
  if (!has(id) && connections_.size() >= limits_.connections) {
    makeRoom(caller.name);
  }
  auto& connection = connections_[id];
  connection.caller = caller.name;
  connection.passwordHash = request.passwordHash;
  connection.properties = request.properties;
  use(id);
  sweepSoon();
}

void Connections::makeRoom(const std::string& caller) {
  std::map<std::string_view, std::size_t> held{{caller, 0}};
  for (const auto& [id, connection] : connections_) {
    ++held[connection.caller];
  }
  const auto spare = std::ranges::min_element(connections_, {}, [&](const auto& entry) {
    const auto& connection = entry.second;
    return std::tuple(!connection.statements.empty(), SIZE_MAX - held.at(connection.caller),
                      connection.lastUsed);
  });
  if (!spare->second.statements.empty() && held.at(spare->second.caller) <= held.at(caller) + 1) {
    fail(ErrorKind::ResourceLimit,
         "Too many JDBC connections: this node allows {} (--max-jdbc-connections), and all have statements",
         limits_.connections);
  }
  close(std::string(spare->first));
}

void Connections::close(const std::string& id) {
  if (auto closed = connections_.extract(id)) {
    for (auto& [statementId, statement] : closed.mapped().statements) {
      statement.replaceResult(nullptr);
    }
  }
}

Connection& Connections::use(const std::string& id) {
  const auto found = connections_.find(id);
  if (found == connections_.end()) {
    fail(ErrorKind::NotFound,
         "There is no connection [{}]: it was closed, was idle for too long, or the node has restarted", id);
  }
  found->second.lastUsed = gateway_.now();
  return found->second;
}

StatementId Connections::createStatement(const std::string& connection) {
  // Drawn at random, since a client may still hold ids from before a restart.
  StatementId id = 0;
  do {
    id = static_cast<StatementId>(gateway_.services().random.next() % INT32_MAX);
  } while (use(connection).statements.contains(id));
  statementToRun(connection, id);
  return id;
}

Statement& Connections::statementToRun(const std::string& connection, StatementId id) {
  auto& statements = use(connection).statements;
  if (!statements.contains(id) && statements.size() >= limits_.statements) {
    fail(ErrorKind::ResourceLimit,
         "Too many open statements: a connection may have {} (--max-jdbc-statements). Close some",
         limits_.statements);
  }
  auto& statement = statements.try_emplace(id, gateway_.services().memory).first->second;
  statement.lastUsed = gateway_.now();
  return statement;
}

std::shared_ptr<ResultSet> Connections::resultOf(const std::string& connection, StatementId id) {
  auto& statements = use(connection).statements;
  const auto found = statements.find(id);
  if (found == statements.end() || !found->second.result()) {
    fail(ErrorKind::NotFound,
         "The result set is gone: it was closed, was not read for {} (--jdbc-idle-seconds), or the "
         "node has restarted. Execute the statement again",
         counted(limits_.idleSeconds, "second"));
  }
  found->second.lastUsed = gateway_.now();
  return found->second.result();
}

void Connections::closeStatement(const std::string& connection, StatementId id) {
  if (!has(connection)) {
    return;
  }
  if (auto closed = use(connection).statements.extract(id)) {
    closed.mapped().replaceResult(nullptr);
  }
}

void Connections::sweepSoon() {
  if (!connections_.empty() && !std::exchange(sweepIsDue_, true)) {
    gateway_.after(1s, [this] {
      sweepIsDue_ = false;
      sweep();
      sweepSoon();
    });
  }
}

void Connections::sweep() {
  const auto now = gateway_.now();
  const auto idleSince = now - std::chrono::seconds(limits_.idleSeconds);
  const auto unreadSince = now - std::chrono::seconds(limits_.unreadSeconds);
  const Error displaced(ErrorKind::Cancelled,
                        fmt::format("The query was ended because its rows were not read for {} "
                                    "(--jdbc-unread-seconds) while other queries waited to run",
                                    counted(limits_.unreadSeconds, "second")));
  for (auto& [connectionId, connection] : connections_) {
    for (auto& [id, statement] : connection.statements) {
      const auto& result = statement.result();
      if (result && result->isBeingRead()) {
        connection.lastUsed = statement.lastUsed = now;
      } else if (statement.lastUsed < idleSince) {
        statement.replaceResult(nullptr);
      } else if (result && statement.lastUsed < unreadSince) {
        result->offerPlace(displaced);
      }
    }
    std::erase_if(connection.statements,
                  [&](const auto& entry) { return entry.second.lastUsed < idleSince; });
  }
  // A connection was used no earlier than its statements, so these have none left.
  std::erase_if(connections_, [&](const auto& entry) { return entry.second.lastUsed < idleSince; });
}

}  // namespace henge::http::avatica
