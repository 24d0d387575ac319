// Requests that a gateway makes to its own routes.
#pragma once

#include "apps/http/gateway.hpp"

namespace henge::http {

/// Calls `then` once, on the gateway's thread, with the first part of the reply; with 504 if none comes in
/// time. `target` is percent-encoded, and may have a query string.
inline void callOwnRoute(Gateway& gateway, Request request, std::string_view target, Millis patience,
                         std::function<void(Response)> then) {
  const auto waiting = std::make_shared<std::function<void(Response)>>(std::move(then));
  const auto conclude = [waiting](Response response) {
    if (const auto next = std::exchange(*waiting, nullptr)) {
      next(std::move(response));
    }
  };
  const auto timer = gateway.after(patience, [conclude] { conclude({"There was no answer in time", 504}); });
  request.path = target.substr(0, target.find('?'));
  request.query = target.substr(std::min(target.size(), request.path.size() + 1));
  request.isInProcess = true;
  gateway.handle(std::move(request), [address = gateway.self().address, conclude, timer](Response part) {
    if (const auto whenSent = std::exchange(part.whenSent, nullptr)) {
      whenSent(false);
    }
    post(address, [conclude, timer, part = std::move(part)](Actor& actor) mutable {
      actor.cancel(timer);
      conclude(std::move(part));
    });
  });
}

}  // namespace henge::http
