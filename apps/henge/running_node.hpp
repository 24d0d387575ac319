// One node with all that it needs: its folder, deep storage, actors and HTTP port.
#pragma once

#include <memory>

#include "apps/henge/serve.hpp"
#include "apps/http/gateway.hpp"

namespace henge {

class RunningNode {
 public:
  /// Throws if the node cannot start. Without `http` in the options it opens no port.
  explicit RunningNode(const ServeOptions& options);
  RunningNode(const RunningNode&) = delete;
  RunningNode& operator=(const RunningNode&) = delete;
  /// Lets the requests that are under way finish, and then stops every actor.
  ~RunningNode();

  /// As it started.
  [[nodiscard]] const NodeInfo& info() const;

  /// Runs `action` on the gateway's thread. Thread-safe.
  void withGateway(std::function<void(http::Gateway&)> action) const;

 private:
  struct Parts;

  std::unique_ptr<Parts> parts_;
};

}  // namespace henge
