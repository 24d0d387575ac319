// JDBC, as Avatica's JSON protocol: each request is a POST whose field `request` names its kind.
#include "apps/http/access/guard.hpp"
#include "apps/http/avatica/exchange.hpp"
#include "apps/http/avatica/metadata.hpp"

namespace henge::http::avatica {
namespace {

/// For the requests whose answer has nothing but their own name.
void acknowledge(const Exchange& exchange) {
  exchange.answer(Exchange::beginAnswer(exchange.request->kind));
}

void openConnection(const Exchange& exchange) {
  exchange.connections().open(*exchange.request, *exchange.call.caller);
  acknowledge(exchange);
}

void closeConnection(const Exchange& exchange) {
  exchange.connections().close(exchange.request->connection);
  acknowledge(exchange);
}

/// JDBC has a catalog or schema that cannot be chosen ignored, and the answer shows that it was.
void syncConnection(const Exchange& exchange) {
  const auto& request = *exchange.request;
  exchange.connections().use(request.connection);
  auto out = Exchange::beginAnswer(request.kind);
  out.key("connProps").beginObject().key("connProps").text("connPropsImpl").key("dirty").flag(false);
  out.key("autoCommit").flag(request.flags.autoCommit).key("readOnly").flag(request.flags.readOnly);
  out.key("catalog").text("druid").key("schema").text(sql::kDatasourceSchema);
  out.key("transactionIsolation").integer(0).endObject();
  exchange.answer(std::move(out));
}

void describeDatabase(const Exchange& exchange) {
  auto out = Exchange::beginAnswer(exchange.request->kind);
  out.key("map").beginObject().key("GET_DATABASE_PRODUCT_NAME").text("Henge");
  out.key("GET_DATABASE_PRODUCT_VERSION").text(HENGE_VERSION);
  // Those that SQL:2003 lacks.
  out.key("GET_S_Q_L_KEYWORDS").text("EXPLAIN,LIMIT,OFFSET,PLAN");
  out.key("GET_DEFAULT_TRANSACTION_ISOLATION").integer(0).endObject();
  exchange.answer(std::move(out));
}

void createStatement(const Exchange& exchange) {
  const auto& request = *exchange.request;
  auto out = Exchange::beginAnswer(request.kind);
  out.key("connectionId").text(request.connection);
  out.key("statementId").integer(exchange.connections().createStatement(request.connection));
  exchange.answer(std::move(out));
}

void closeStatement(const Exchange& exchange) {
  exchange.connections().closeStatement(exchange.request->connection, exchange.request->statement);
  acknowledge(exchange);
}

void syncResults(const Exchange& exchange) {
  const auto& request = *exchange.request;
  const auto result = exchange.connections().resultOf(request.connection, request.statement);
  result->expectOffset(request.offset);
  auto out = Exchange::beginAnswer(request.kind);
  out.key("missingStatement").flag(false).key("moreResults").flag(!result->isDone());
  exchange.answer(std::move(out));
}

void refuseBatch(const Exchange& /*exchange*/) {
  fail(ErrorKind::InvalidInput, "Batches are not supported, since JDBC runs only queries");
}

template <sql::Request (*Query)(const CatalogSearch&)>
void describe(const Exchange& exchange) {
  describeCatalog(exchange, Query(exchange.request->search));
}

void dispatch(const Exchange& exchange) {
  static const std::map<std::string_view, void (*)(const Exchange&)> kHandlers{
      {"openConnection", openConnection},
      {"closeConnection", closeConnection},
      {"connectionSync", syncConnection},
      {"commit", acknowledge},
      {"rollback", acknowledge},
      {"createStatement", createStatement},
      {"closeStatement", closeStatement},
      {"prepare", prepare},
      {"prepareAndExecute", prepareAndExecute},
      {"execute", execute},
      {"fetch", fetch},
      {"syncResults", syncResults},
      {"prepareAndExecuteBatch", refuseBatch},
      {"executeBatch", refuseBatch},
      {"databaseProperties", describeDatabase},
      {"getCatalogs", describe<catalogsQuery>},
      {"getSchemas", describe<schemasQuery>},
      {"getTables", describe<tablesQuery>},
      {"getTableTypes", describe<tableTypesQuery>},
      {"getColumns", describe<columnsQuery>},
      {"getTypeInfo", describe<typeInfoQuery>}};
  const auto handler = kHandlers.find(exchange.request->kind);
  if (handler == kHandlers.end()) {
    fail(ErrorKind::InvalidInput, "Avatica has no request [{}]", excerpt(exchange.request->kind));
  }
  handler->second(exchange);
}

void refuseProtobuf(const Call& call, std::string&& body) {
  call.respond(protobufRefusal(body));
}

/// Drivers send a token in a header, but only once they are challenged, or else as a property.
/// Null if they should be challenged. Throws if the connection cannot be used.
CallerPtr callerOf(const Exchange& exchange) {
  const auto& request = *exchange.request;
  const auto* connection = exchange.connections().find(request.connection);
  auto caller = exchange.call.caller;
  if (caller->name.empty()) {
    const bool opens = request.kind == "openConnection";
    // A driver that hears of a lost connection opens it again, with its token.
    const auto& hash =
        opens ? request.passwordHash : exchange.connections().use(request.connection).passwordHash;
    if (hash.empty()) {
      return nullptr;
    }
    caller = std::make_shared<const Caller>(exchange.call.gateway.guard().identify(*caller, hash));
  }
  if (connection != nullptr && connection->caller != caller->name) {
    fail(ErrorKind::Forbidden, "Connection [{}] was opened with another token", excerpt(request.connection));
  }
  return caller;
}

void serveRequest(Call call, Result<Request> request) {
  if (!request.ok()) {
    call.respond(call.caller->name.empty() ? errorResponse(missingTokenError())
                                           : failureResponse(request.error()));
    return;
  }
  Exchange exchange{std::move(call), std::make_shared<Request>(std::move(request.value()))};
  exchange.guard([&] {
    exchange.call.caller = callerOf(exchange);
    exchange.call.caller ? dispatch(exchange) : exchange.call.respond(errorResponse(missingTokenError()));
  });
}

void postRequest(const Call& call, std::string&& body) {
  if (isProtobuf(body)) {
    call.respond(protobufRefusal(body));
    return;
  }
  call.gateway.offload(
      call.gateway.services().runtime.drivers(), [body = std::move(body)] { return readRequest(body); },
      std::bind_front(serveRequest, call));
}

}  // namespace
}  // namespace henge::http::avatica

namespace henge::http {

std::vector<Route> jdbcRoutes() {
  return {{"POST", "/druid/v2/sql/avatica", avatica::postRequest, Need::JdbcToken},
          {"POST", "/druid/v2/sql/avatica-protobuf", avatica::refuseProtobuf, Need::QueryToken}};
}

}  // namespace henge::http
