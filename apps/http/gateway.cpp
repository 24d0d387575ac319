#include "apps/http/gateway.hpp"

#include <array>
#include <charconv>

#include "apps/http/avatica/connections.hpp"
#include "apps/http/push/intake.hpp"
#include "apps/http/push/leaders.hpp"
#include "base/text.hpp"
#include "ingest/produce/topic_writers.hpp"

namespace henge::http {
namespace {

std::vector<std::pair<std::string, std::string>> readParameters(std::string_view query) {
  std::vector<std::pair<std::string, std::string>> parameters;
  while (!query.empty()) {
    const auto pair = query.substr(0, query.find('&'));
    const auto name = pair.substr(0, pair.find('='));
    parameters.emplace_back(percentDecoded(name),
                            percentDecoded(pair.substr(std::min(pair.size(), name.size() + 1))));
    query.remove_prefix(std::min(query.size(), pair.size() + 1));
  }
  return parameters;
}

using PathIds = std::array<std::string, 2>;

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
    id = percentDecoded(path.substr(star, end - star));
    pattern.remove_prefix(star + 1);
    path.remove_prefix(end);
  }
  return path == pattern ? std::optional(ids) : std::nullopt;
}

void takeRoute(const Route& route, const PathIds& ids, Request request, Gateway& gateway,
               const Responder& respond) {
  if (!route.unpacksBody && !request.contentEncoding.empty() && request.contentEncoding != "identity") {
    respond(errorResponse(415, "Content-Encoding is not supported on this route; send the body as it is"));
    return;
  }
  const auto parameters = readParameters(request.query);
  route.handle({.gateway = gateway,
                .respond = respond,
                .id = ids.front(),
                .innerId = ids.back(),
                .parameters = {parameters.begin(), parameters.end()},
                .query = std::move(request.query),
                .abandoned = request.abandoned,
                .contentType = std::move(request.contentType),
                .readBody = std::move(request.readBody),
                .author = std::move(request.author),
                .comment = std::move(request.comment),
                .contentEncoding = std::move(request.contentEncoding),
                .idempotencyKey = std::move(request.idempotencyKey)},
               std::move(request.body));
}

template <class P>
Ref<P> requireRole(Ref<P> actor, std::string_view role) {
  if (!actor) {
    fail(ErrorKind::Unavailable, "No node with the {} role is in contact", role);
  }
  return actor;
}

}  // namespace

std::string percentDecoded(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto digits = text.substr(at + 1, 2);
    std::uint8_t byte = 0;
    const bool escaped = text[at] == '%' && digits.size() == 2 &&
                         std::from_chars(digits.begin(), digits.end(), byte, 16).ptr == digits.end();
    decoded += escaped ? static_cast<char>(byte) : text[at];
    at += escaped ? 2 : 0;
  }
  return decoded;
}

std::vector<std::string> Call::values(const std::string& parameter) const {
  std::vector<std::string> values;
  for (auto& [name, value] : readParameters(query)) {
    if (name == parameter) {
      values.push_back(std::move(value));
    }
  }
  return values;
}

bool Call::flag(const std::string& parameter, bool fallback) const {
  const auto given = parameters.find(parameter);
  return given == parameters.end() ? fallback : lowerCase(given->second) == "true";
}

Gateway::Gateway(const Services& services, avatica::Limits jdbcLimits)
    : services_(services),
      jdbcConnections_(std::make_shared<avatica::Connections>(*this, jdbcLimits)),
      topicWriters_(std::make_shared<TopicWriters>(services.memory, services.runtime.clock())),
      pushIntake_(std::make_shared<PushIntake>(*this)),
      pushLeaders_(std::make_shared<PushLeaders>(*this)) {
  for (const auto& routes :
       {queryRoutes(),      pushRoutes(),       sqlRoutes(),     jdbcRoutes(),       datasourceRoutes(),
        taskRoutes(),       workerRoutes(),     uploadRoutes(),  samplerRoutes(),    sqlTaskRoutes(),
        compactionRoutes(), ruleRoutes(),       segmentRoutes(), supervisorRoutes(), topicRoutes(),
        rejectRoutes(),     lookupRoutes(),     leaderRoutes(),  statusRoutes(),     exportRoutes(),
        importRoutes(),     unsupportedRoutes()}) {
    routes_.insert(routes_.end(), routes.begin(), routes.end());
  }
}

void Gateway::handle(Request request, const Responder& respond) {
  ++requests_;
  if (request.path.ends_with('/')) {
    request.path.pop_back();
  }
  std::string allowed;
  try {
    for (const auto& route : routes_) {
      const auto ids = matchPath(route.path, request.path);
      if (ids && route.method == request.method) {
        takeRoute(route, *ids, std::move(request), *this, respond);
        return;
      }
      if (ids && allowed.find(route.method) == std::string::npos) {
        allowed.append(allowed.empty() ? "" : ", ").append(route.method);
      }
    }
    if (allowed.empty()) {
      fail(ErrorKind::NotFound, "There is no route [{}]", excerpt(request.path));
    }
    auto response = errorResponse(405, fmt::format("[{}] takes {}", excerpt(request.path), allowed));
    response.headers.emplace_back("Allow", allowed);
    respond(std::move(response));
  } catch (...) {
    respond(errorResponse(currentError()));
  }
}

Ref<BrokerProtocol> Gateway::broker() const {
  const auto own = std::ranges::find(directory_.nodes, node_, &NodeInfo::id);
  return requireRole(
      own != directory_.nodes.end() && own->broker ? own->broker : directory_.find(&NodeInfo::broker),
      "broker");
}

Ref<OverlordProtocol> Gateway::overlord() const {
  return requireRole(directory_.find(&NodeInfo::overlord), "overlord");
}

Ref<CoordinatorProtocol> Gateway::coordinator() const {
  return requireRole(directory_.find(&NodeInfo::coordinator), "coordinator");
}

Ref<MetadataProtocol> Gateway::metadata() const {
  return requireRole(directory_.find(&NodeInfo::metadata), "coordinator");
}

}  // namespace henge::http
