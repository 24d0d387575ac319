// The requests that plan or run SQL.
#include "apps/http/avatica/exchange.hpp"
#include "apps/http/avatica/signature.hpp"

namespace henge::http::avatica {
namespace {

/// Who closes a statement that has run.
enum class Owner : std::uint8_t {
  Client,
  ResultSet,  ///< The client never sees the statement of a call for metadata.
};

const std::string& requireSql(const Request& request) {
  if (!request.sql) {
    fail(ErrorKind::InvalidInput, "[{}] needs the field [sql]", request.kind);
  }
  return *request.sql;
}

/// Lets the planner know of the limit, so that data nodes send no more rows than that.
void limitRows(sql::Context& context, std::uint64_t maxRows) {
  auto& limit = context["sqlOuterLimit"];
  const auto rows = static_cast<std::int64_t>(maxRows);
  if (isNull(limit) || convert(limit, ValueType::Long) > Value(rows)) {
    limit = rows;
  }
}

void plan(const Exchange& exchange, sql::Request query,
          std::function<void(const InquiryPtr& inquiry, PlannedSql& planned)> then) {
  planSql(exchange.call, std::move(query), SqlUse::Jdbc,
          [exchange, then = std::move(then)](SqlOutcome outcome) {
            auto begun = attempt([&] { then(outcome.inquiry, outcome.planned.value()); });
            if (!begun.ok()) {
              outcome.inquiry->finish(begun.error());
            }
            exchange.guard([&] { begun.value(); });
          });
}

void answerWithResult(const Exchange& exchange, StatementId id, Owner owner, std::string_view signature,
                      const Frame& frame) {
  auto result = Exchange::beginAnswer("resultSet");
  result.key("connectionId").text(exchange.request->connection).key("statementId").integer(id);
  result.key("ownStatement").flag(owner == Owner::ResultSet).key("updateCount").integer(-1);
  result.key("signature").token(signature).key("firstFrame").token(frame.json);
  if (owner == Owner::ResultSet) {
    exchange.answer(std::move(result));
    return;
  }
  auto out = Exchange::beginAnswer("executeResults");
  out.key("missingStatement").flag(false);
  out.key("results").beginArray().token(result.endObject().take()).endArray();
  exchange.answer(std::move(out));
}

/// Many tools never close the rows of a call for metadata, so the statement goes as soon as it can.
void readFirstFrame(const Exchange& exchange, ResultSet& result, StatementId id, Owner owner,
                    std::string signature) {
  result.read(0, exchange.request->frameRows, exchange.call.abandoned,
              [exchange, id, owner, signature = std::move(signature)](Result<Frame> frame) {
                if (owner == Owner::ResultSet && (!frame.ok() || frame.value().done)) {
                  exchange.connections().closeStatement(exchange.request->connection, id);
                }
                exchange.guard([&] { answerWithResult(exchange, id, owner, signature, frame.value()); });
              });
}

void run(const Exchange& exchange, sql::Request query, std::optional<std::uint64_t> maxRows, Owner owner) {
  if (owner == Owner::Client) {
    const auto& request = *exchange.request;
    exchange.connections().statementToRun(request.connection, request.statement).replaceResult(nullptr);
    query.context = exchange.connections().use(request.connection).properties;
  }
  if (maxRows > 0U) {
    limitRows(query.context, *maxRows);
  }
  auto start = [exchange, text = query.text, maxRows, owner](const InquiryPtr& inquiry, PlannedSql& planned) {
    const auto& connection = exchange.request->connection;
    auto& connections = exchange.connections();
    const auto result = std::make_shared<ResultSet>(inquiry, planned, maxRows);
    const auto id =
        owner == Owner::Client ? exchange.request->statement : connections.createStatement(connection);
    connections.statementToRun(connection, id).replaceResult(result);
    readFirstFrame(exchange, *result, id, owner, signatureOf(text, planned.query));
    result->open(std::move(planned.query));
  };
  plan(exchange, std::move(query), std::move(start));
}

}  // namespace

void prepare(const Exchange& exchange) {
  sql::Request query{requireSql(*exchange.request),
                     exchange.connections().use(exchange.request->connection).properties};
  plan(exchange, std::move(query), [exchange](const InquiryPtr& inquiry, PlannedSql& planned) {
    const auto& request = *exchange.request;
    auto& connections = exchange.connections();
    const auto id = connections.createStatement(request.connection);
    connections.statementToRun(request.connection, id).prepare({*request.sql, request.maxRows});
    auto out = Exchange::beginAnswer("prepare");
    out.key("statement").beginObject().key("connectionId").text(request.connection).key("id").integer(id);
    out.key("signature").token(signatureOf(*request.sql, planned.query)).endObject();
    inquiry->dismiss();
    exchange.answer(std::move(out));
  });
}

void prepareAndExecute(const Exchange& exchange) {
  run(exchange, {.text = requireSql(*exchange.request), .parameters = std::vector<sql::Parameter>()},
      exchange.request->maxRows, Owner::Client);
}

void execute(const Exchange& exchange) {
  const auto& request = *exchange.request;
  auto& statement = exchange.connections().statementToRun(request.connection, request.statement);
  if (!statement.prepared() && !request.sql) {
    fail(ErrorKind::InvalidInput, "Statement {} has not been prepared", request.statement);
  }
  const auto prepared = statement.prepared().value_or(Prepared{request.sql.value_or("")});
  run(exchange, {.text = prepared.sql, .parameters = request.parameters}, prepared.maxRows, Owner::Client);
}

void fetch(const Exchange& exchange) {
  const auto& request = *exchange.request;
  const auto result = exchange.connections().resultOf(request.connection, request.statement);
  result->read(request.offset, request.frameRows, exchange.call.abandoned, [exchange](Result<Frame> frame) {
    exchange.guard([&] {
      auto out = Exchange::beginAnswer("fetch");
      out.key("missingStatement").flag(false).key("missingResults").flag(false);
      out.key("frame").token(frame.value().json);
      exchange.answer(std::move(out));
    });
  });
}

void describeCatalog(const Exchange& exchange, sql::Request query) {
  exchange.connections().use(exchange.request->connection);
  run(exchange, std::move(query), std::nullopt, Owner::ResultSet);
}

}  // namespace henge::http::avatica
