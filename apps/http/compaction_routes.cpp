// Druid's API for automatic compaction.
#include "apps/http/gateway.hpp"

namespace henge::http {

std::vector<Route> compactionRoutes() {
  return {};
}

}  // namespace henge::http
