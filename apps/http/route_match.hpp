// Finds the route of a request.
#pragma once

#include <array>

#include "apps/http/call.hpp"

namespace henge::http {

using PathIds = std::array<std::string, 2>;

struct RouteMatch {
  /// Null if there is none.
  const Route* route = nullptr;
  PathIds ids{};
  /// Of the routes that have the path.
  std::string otherMethods{};
};

RouteMatch matchRoute(const std::vector<Route>& routes, const Request& request);

/// 404, or 405 if the path takes other methods.
Response missingRouteResponse(const RouteMatch& match, std::string_view path);

}  // namespace henge::http
