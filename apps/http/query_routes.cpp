// Native queries.
#include "apps/http/answer_stream.hpp"
#include "query/native/native_query.hpp"

namespace henge::http {
namespace {

void postQuery(const Call& call, std::string&& body) {
  const auto text = std::make_shared<const std::string>(std::move(body));
  const auto inquiry = std::make_shared<Inquiry>(call, "native", text);
  const auto answer = [call, inquiry](Result<native::Query> read) {
    auto& record = inquiry->record();
    const auto streaming = attempt([&] {
      auto& query = read.value();
      record.type = query.type;
      record.id = query.id.empty() ? record.id : query.id;
      streamAnswer(call, inquiry, std::move(query));
    });
    if (!streaming.ok()) {
      inquiry->finish(streaming.error());
      auto refusal = errorResponse(streaming.error());
      refusal.headers.emplace_back("X-Druid-Query-Id", record.id);
      call.respond(std::move(refusal));
    }
  };
  call.gateway.offload(
      call.gateway.services().runtime.drivers(), [text] { return native::readQuery(*text); }, answer);
}

void cancelQuery(const Call& call, std::string&& /*body*/) {
  cancelQueries(call, [call](bool /*found*/) { call.respond({{}, 202}); });
}

}  // namespace

std::vector<Route> queryRoutes() {
  return {{"POST", "/druid/v2", postQuery, Need::QueryToken},
          {"DELETE", "/druid/v2/*", cancelQuery, Need::QueryToken}};
}

}  // namespace henge::http
