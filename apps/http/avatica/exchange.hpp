// One request of a JDBC client, on its way to its answer.
#pragma once

#include "apps/http/avatica/connections.hpp"
#include "apps/http/avatica/failures.hpp"
#include "base/json_writer.hpp"

namespace henge::http::avatica {

/// Cheap to copy.
struct Exchange {
  Call call;
  std::shared_ptr<const Request> request;

  [[nodiscard]] Connections& connections() const { return call.gateway.jdbcConnections(); }

  /// Leaves the object open. The driver fails on a field that it does not know.
  [[nodiscard]] static JsonWriter beginAnswer(std::string_view kind) {
    JsonWriter out;
    out.beginObject().key("response").text(kind);
    return out;
  }

  void answer(JsonWriter out) const { call.respond({out.endObject().take()}); }

  /// Answers with the error, if `work` throws.
  template <class Work>
  void guard(const Work& work) const {
    try {
      work();
    } catch (...) {
      const auto error = currentError();
      const bool isLost = error.kind() == ErrorKind::NotFound && !connections().has(request->connection);
      call.respond(isLost ? missingConnectionResponse(error) : failureResponse(error));
    }
  }
};

// The requests that plan or run SQL.
void prepare(const Exchange& exchange);
void prepareAndExecute(const Exchange& exchange);
void execute(const Exchange& exchange);
void fetch(const Exchange& exchange);
/// Answers a call for metadata with the rows of this query.
void describeCatalog(const Exchange& exchange, sql::Request query);

}  // namespace henge::http::avatica
