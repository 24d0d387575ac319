// The actor behind a node's HTTP port. It serves every route, by asking the role that owns the answer.
#pragma once

#include "actors/services.hpp"
#include "apps/http/errors.hpp"

namespace henge::http {

class Gateway;

/// One request on its way through a route.
struct Call {
  Gateway& gateway;
  Responder respond;
  /// What stood for the star in the route's path, decoded.
  std::string id{};
  /// Of the query string, decoded. One without a value has the empty text.
  std::map<std::string, std::string> parameters{};

  /// A callback that passes a value on to `next`, and a failure, or what `next` throws, to the client.
  template <class Next>
  [[nodiscard]] auto unlessFailed(Next next) const {
    return [call = *this, next = std::move(next)](auto result) {
      try {
        next(call, std::move(result.value()));
      } catch (...) {
        call.respond(errorResponse(currentError()));
      }
    };
  }
};

struct Route {
  std::string_view method;
  /// A star matches one segment. A trailing slash in the request makes no difference.
  std::string_view path;
  void (*handle)(const Call& call, std::string&& body);
};

std::vector<Route> queryRoutes();
std::vector<Route> taskRoutes();
std::vector<Route> supervisorRoutes();
std::vector<Route> statusRoutes();
std::vector<Route> unsupportedRoutes();

class Gateway final : public Actor {
 public:
  using Speaks = DirectoryUser;

  explicit Gateway(const Services& services);

  void on(DirectoryChanged message) { directory_ = std::move(message.directory); }

  void handle(Request request, const Responder& respond);

  [[nodiscard]] Status status() const override { return {{"requests", std::to_string(requests_)}}; }

  [[nodiscard]] const Services& services() const { return services_; }
  [[nodiscard]] const Directory& directory() const { return directory_; }

  /// This node's own broker is preferred to those of others.
  void setNode(NodeId node) { node_ = std::move(node); }

  // These throw Unavailable if the cluster has none.
  [[nodiscard]] Ref<BrokerProtocol> broker() const;
  [[nodiscard]] Ref<OverlordProtocol> overlord() const;

 private:
  const Services& services_;
  std::vector<Route> routes_;
  NodeId node_;
  Directory directory_;
  std::size_t requests_ = 0;
};

}  // namespace henge::http
