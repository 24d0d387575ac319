// Records each request that may change something, with what it changes as that was before and after.
#pragma once

#include "apps/http/gateway.hpp"

namespace henge::http {

/// True of every route but a GET, unless it is listed as one that changes nothing.
bool isChange(const Route& route);

/// Runs the route. `path` is the request's, still percent-encoded.
void runChange(const Route& route, Call call, std::string path, std::string body);

}  // namespace henge::http
