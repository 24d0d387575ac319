// Routes of Druid that its users will try, and that say what to do instead.
#include "apps/http/gateway.hpp"

namespace henge::http {
namespace {

void refuseStatements(const Call& call, std::string&& /*body*/) {
  call.respond(
      unsupportedResponse("Asynchronous queries at /druid/v2/sql/statements are not supported; post a query "
                          "to /druid/v2/sql, and INSERT or REPLACE to /druid/v2/sql/task"));
}

void refuseSuspension(const Call& call, std::string&& /*body*/) {
  call.respond(unsupportedResponse(
      "A supervisor's suspend and resume are not supported; terminate it, and post its spec again to go on "
      "from the same offsets"));
}

void refuseReset(const Call& call, std::string&& /*body*/) {
  call.respond(unsupportedResponse(
      "A supervisor's reset is not supported; to start from other offsets, terminate it and post its spec "
      "with a new id"));
}

void refuseTerminateAll(const Call& call, std::string&& /*body*/) {
  call.respond(unsupportedResponse("terminateAll is not supported; terminate each supervisor by its id"));
}

}  // namespace

std::vector<Route> unsupportedRoutes() {
  return {{"POST", "/druid/v2/sql/statements", refuseStatements},
          {"POST", "/druid/indexer/v1/supervisor/*/suspend", refuseSuspension},
          {"POST", "/druid/indexer/v1/supervisor/*/resume", refuseSuspension},
          {"POST", "/druid/indexer/v1/supervisor/suspendAll", refuseSuspension},
          {"POST", "/druid/indexer/v1/supervisor/resumeAll", refuseSuspension},
          {"POST", "/druid/indexer/v1/supervisor/*/reset", refuseReset},
          {"POST", "/druid/indexer/v1/supervisor/*/resetOffsets", refuseReset},
          {"POST", "/druid/indexer/v1/supervisor/*/resetToLatestAndBackfill", refuseReset},
          {"POST", "/druid/indexer/v1/supervisor/terminateAll", refuseTerminateAll}};
}

}  // namespace henge::http
