// Druid's API for SQL ingestion.
#include "apps/http/gateway.hpp"

namespace henge::http {

std::vector<Route> sqlTaskRoutes() {
  return {};
}

}  // namespace henge::http
