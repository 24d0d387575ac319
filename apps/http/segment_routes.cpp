// Druid's coordinator API for datasources and segments.
#include "apps/http/gateway.hpp"

namespace henge::http {

std::vector<Route> segmentRoutes() {
  return {};
}

}  // namespace henge::http
