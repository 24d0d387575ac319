// Druid's API for the coordinator's dynamic configuration.
#include "apps/http/retention/setting_calls.hpp"
#include "storage/placement/coordinator_config.hpp"

namespace henge::http {
namespace {

void getCoordinatorConfig(const Call& call, std::string&& /*body*/) {
  sendFromSettings(call, kCoordinatorConfigKey, [](JsonWriter& out, const auto& settings) {
    out.token(completeCoordinatorConfig(settings));
  });
}

void postCoordinatorConfig(const Call& call, std::string&& body) {
  commitPosted(call, [call, body = std::move(body)] {
    if (body.size() > kMiB) {
      fail(ErrorKind::InvalidInput, "The coordinator's configuration may take 1 MiB, not {} bytes",
           body.size());
    }
    return PutCoordinatorConfig{body, excerpt(call.author), excerpt(call.comment, kKiB)};
  });
}

void getCoordinatorConfigHistory(const Call& call, std::string&& /*body*/) {
  sendAuditHistory(call, kCoordinatorHistorySettings);
}

}  // namespace

std::vector<Route> coordinatorConfigRoutes() {
  return {{"GET", "/druid/coordinator/v1/config", getCoordinatorConfig},
          {"POST", "/druid/coordinator/v1/config", postCoordinatorConfig},
          {"GET", "/druid/coordinator/v1/config/history", getCoordinatorConfigHistory}};
}

}  // namespace henge::http
