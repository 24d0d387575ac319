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

/// Also takes an underscore for the slash, as a path needs. Throws InvalidInput.
Interval parseUrlInterval(std::string text);

// These are null if the query string lacks the parameter, and throw InvalidInput.
std::optional<Interval> intervalParameter(const Call& call);
std::optional<std::size_t> countParameter(const Call& call, const std::string& name);

/// Throws InvalidInput if the query string lacks it.
const std::string& requiredParameter(const Call& call, const std::string& name);

/// The lists can be long, so `write` runs off the gateway's thread. If it writes nothing, the status is 204.
void sendWrittenLater(const Call& call, std::function<void(JsonWriter&)> write);

void keepReadable(Segments& segments, const Caller& caller);

/// By datasource, then interval, version and partition.
void sortSegments(Segments& segments);

}  // namespace henge::http
