#include "apps/http/route_match.hpp"

#include "base/text.hpp"
#include "storage/remote/url.hpp"

namespace henge::http {
namespace {

/// What stands for each star, which is empty if there is none. Null if the path does not match.
std::optional<PathIds> matchPath(std::string_view pattern, std::string_view path) {
  PathIds ids;
  for (auto& id : ids) {
    const auto star = pattern.find('*');
    if (star == std::string_view::npos) {
      break;
    }
    const auto end = std::min(path.size(), path.find('/', star));
    if (end <= star || !path.starts_with(pattern.substr(0, star))) {
      return std::nullopt;
    }
    id = decodeUrlPart(path.substr(star, end - star));
    pattern.remove_prefix(star + 1);
    path.remove_prefix(end);
  }
  return path == pattern ? std::optional(ids) : std::nullopt;
}

}  // namespace

RouteMatch matchRoute(const std::vector<Route>& routes, const Request& request) {
  std::string_view path = request.path;
  path.remove_suffix(path.size() > 1 && path.ends_with('/') ? 1 : 0);
  RouteMatch match;
  for (const auto& route : routes) {
    auto ids = matchPath(route.path, path);
    if (ids && route.method == request.method) {
      return {&route, std::move(*ids)};
    }
    if (ids && match.otherMethods.find(route.method) == std::string::npos) {
      match.otherMethods.append(match.otherMethods.empty() ? "" : ", ").append(route.method);
    }
  }
  return match;
}

Response missingRouteResponse(const RouteMatch& match, std::string_view path) {
  path.remove_suffix(path.ends_with('/') ? 1 : 0);
  if (match.otherMethods.empty()) {
    return errorResponse({ErrorKind::NotFound, fmt::format("There is no route [{}]", excerpt(path))});
  }
  auto response = errorResponse(405, fmt::format("[{}] takes {}", excerpt(path), match.otherMethods));
  response.headers.emplace_back("Allow", match.otherMethods);
  return response;
}

}  // namespace henge::http
