// Druid's API for datasources and their segments.
#include "apps/http/retention/segment_calls.hpp"

namespace henge::http {

std::vector<Route> segmentRoutes() {
  std::vector<Route> all;
  for (const auto& routes : {servedSegmentRoutes(), intervalRoutes(), loadStatusRoutes(), serverRoutes(),
                             coordinatorConfigRoutes(), storedSegmentRoutes(), segmentChangeRoutes()}) {
    all.insert(all.end(), routes.begin(), routes.end());
  }
  return all;
}

}  // namespace henge::http
