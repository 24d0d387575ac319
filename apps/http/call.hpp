// A request as its route sees it, and how routes read its parameters.
#pragma once

#include <map>

#include "apps/http/access/caller.hpp"
#include "apps/http/access/need.hpp"
#include "apps/http/errors.hpp"
#include "base/json_writer.hpp"
#include "base/time.hpp"

namespace henge::http {

class Gateway;

/// One request on its way through a route.
struct Call {
  Gateway& gateway;
  Responder respond;
  CallerPtr caller;
  /// What stood for the first and second star in the route's path, decoded.
  std::string id{};
  std::string innerId{};
  /// Of the query string, decoded. One without a value has the empty text.
  std::map<std::string, std::string> parameters{};
  /// These are as in the Request.
  std::string query{};
  std::stop_token abandoned{};
  std::string contentType{};
  BodyReader readBody{};
  std::string author{};
  std::string comment{};
  std::string contentEncoding{};
  std::string idempotencyKey{};
  std::shared_ptr<RequestMemory> memory{};

  /// Null if the query string lacks it.
  [[nodiscard]] std::optional<std::string> parameter(const std::string& name) const;
  /// Of a parameter that may be repeated, in their order.
  [[nodiscard]] std::vector<std::string> values(const std::string& wanted) const;

  /// As in Druid, a parameter that is given is true only if it says so.
  [[nodiscard]] bool flag(const std::string& name, bool fallback) const;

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

  /// Runs `work` off the gateway's thread, and then goes on as unlessFailed(next) does.
  template <class Work, class Next>
  void offload(Work work, Next next) const;
};

struct Route {
  std::string_view method;
  /// A star matches one segment. A trailing slash in the request makes no difference.
  std::string_view path;
  void (*handle)(const Call& call, std::string&& body);
  Need need = Need::ClusterAdmin;
  /// Whether it honours a Content-Encoding, which the others are spared.
  bool unpacksBody = false;
  /// Whether with the parameter `file` its body is a file of events, which is not parsed whole.
  bool takesFile = false;
};

/// Decoded, in their order.
std::vector<std::pair<std::string, std::string>> readParameters(std::string_view query);

/// Also takes an underscore for the slash, as a path needs. Throws InvalidInput.
Interval parseUrlInterval(std::string text);

// These are null if the query string lacks the parameter, and throw InvalidInput.
std::optional<Interval> intervalParameter(const Call& call);
std::optional<std::size_t> countParameter(const Call& call, const std::string& name);

/// Throws InvalidInput if the query string lacks it.
const std::string& requiredParameter(const Call& call, const std::string& name);

/// The lists can be long, so `write` runs off the gateway's thread. If it writes nothing, the status is 204.
void sendWrittenLater(const Call& call, std::function<void(JsonWriter&)> write);

}  // namespace henge::http
