// What the routes for segments share. The catalog is asked directly, so a client sees its own changes.
#pragma once

#include "apps/http/gateway.hpp"
#include "apps/http/retention/segment_json.hpp"

namespace henge::http {

/// Which historicals serve what.
std::vector<Route> servedSegmentRoutes();
std::vector<Route> intervalRoutes();
std::vector<Route> loadStatusRoutes();
std::vector<Route> serverRoutes();
/// How segments are placed.
std::vector<Route> coordinatorConfigRoutes();
/// What the catalog holds.
std::vector<Route> storedSegmentRoutes();
/// Marking and killing.
std::vector<Route> segmentChangeRoutes();

/// Of the datasource in the path, or of all if it has none.
SegmentFilter segmentsInPath(const Call& call);

void keepReadable(Segments& segments, const Caller& caller);

/// By datasource, then interval, version and partition.
void sortSegments(Segments& segments);

}  // namespace henge::http
