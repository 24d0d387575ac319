// From the text of a statement to a plan for a QueryCursor, or a task. Use it only on the gateway's thread.
//
//   parse (drivers) --> route --> gather the catalog (broker, coordinator, overlord) --> plan (drivers)
#pragma once

#include "apps/http/inquiry.hpp"
#include "query/sql/planner/planner.hpp"
#include "query/sql/request/request.hpp"

namespace henge::http {

struct RemoteSql {
  std::string cluster;
  sql::Request request;
};

struct PlannedSql {
  sql::PlannedQuery query{};
  sql::Settings settings{};
  Millis timeout{};
  QueryOptions options{};
  /// sqlStringifyArrays, unless the client left it to the protocol.
  std::optional<bool> stringifiesArrays{};
  /// For an INSERT or REPLACE that is not only explained. There is then no query.
  std::optional<SubmitTask> task{};
  /// For a statement that is admitted, and routed to another cluster. There is then no query.
  std::optional<RemoteSql> remote{};
};

struct SqlOutcome {
  /// sqlQueryId, or one that was made up.
  std::string id;
  Result<PlannedSql> planned;
  /// Finished only if planning has failed.
  InquiryPtr inquiry;
  /// Of an error in the text.
  std::optional<sql::ast::Position> position{};
  bool wasParsed = false;
};

enum class SqlUse : std::uint8_t { Query, Jdbc, Task };

/// Calls `then` once, and never at once.
void planSql(const Call& call, sql::Request request, SqlUse use, std::function<void(SqlOutcome)> then);

}  // namespace henge::http
