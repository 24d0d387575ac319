// Native queries.
#include "apps/http/answer_stream.hpp"
#include "query/native/native_query.hpp"

namespace henge::http {
namespace {

void postQuery(const Call& call, std::string&& body) {
  call.gateway.offload(
      call.gateway.services().runtime.drivers(), [body = std::move(body)] { return native::readQuery(body); },
      call.unlessFailed([](const Call& parsed, native::Query query) {
        if (query.id.empty()) {
          query.id = newQueryId(parsed.gateway);
        }
        streamAnswer(parsed, std::move(query));
      }));
}

void cancelQuery(const Call& call, std::string&& /*body*/) {
  cancelQueries(call.gateway, call.id, [call](bool /*found*/) { call.respond({{}, 202}); });
}

}  // namespace

std::vector<Route> queryRoutes() {
  return {{"POST", "/druid/v2", postQuery}, {"DELETE", "/druid/v2/*", cancelQuery}};
}

}  // namespace henge::http
