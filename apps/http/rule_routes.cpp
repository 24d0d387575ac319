// Druid's API for retention rules.
#include "apps/http/gateway.hpp"

namespace henge::http {

std::vector<Route> ruleRoutes() {
  return {};
}

}  // namespace henge::http
