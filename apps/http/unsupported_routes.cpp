// Routes of Druid that its users will try, and that say what to do instead.
#include "apps/http/gateway.hpp"

namespace henge::http {
namespace {

void refuseStatements(const Call& call, std::string&& /*body*/) {
  call.respond(
      unsupportedResponse("Asynchronous queries at /druid/v2/sql/statements are not supported; post a query "
                          "to /druid/v2/sql, and INSERT or REPLACE to /druid/v2/sql/task"));
}

void refuseBackfill(const Call& call, std::string&& /*body*/) {
  call.respond(unsupportedResponse(
      "A supervisor's resetToLatestAndBackfill is not supported; raise its taskCount to catch up, or skip "
      "ahead with resetOffsets"));
}

}  // namespace

std::vector<Route> unsupportedRoutes() {
  return {{"POST", "/druid/v2/sql/statements", refuseStatements, Need::QueryToken},
          {"POST", "/druid/indexer/v1/supervisor/*/resetToLatestAndBackfill", refuseBackfill,
           Need::WriteSupervisor}};
}

}  // namespace henge::http
