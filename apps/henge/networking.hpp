// Checks the flags that say how a node meets the others.
#pragma once

#include "actors/runtime/runtime.hpp"
#include "apps/henge/serve.hpp"

namespace henge {

/// Throws InvalidInput, naming the flag.
Endpoint readEndpoint(std::string_view flag, std::string_view text);

bool isLoopback(const Endpoint& endpoint);

/// An address that stands for every interface would not tell one machine from another.
std::string shownHostOf(const Endpoint& endpoint);

/// With the HTTP port, names the node to operators. Loopback would be the same on every machine.
std::string namingHostOf(const Endpoint& http, const Endpoint& advertised);

/// Throws InvalidInput if the port would be open to other machines by mistake, and warns if tokens would
/// reach it in the clear.
void checkHttpExposure(const Endpoint& http, const http::EdgeOptions& edge, bool requiresTokens);

struct Networking {
  Runtime::Options runtime{};
  /// Null for a node that is alone.
  std::optional<Endpoint> listen{};
  std::optional<Endpoint> advertise{};
  std::vector<Endpoint> join{};
  std::vector<Endpoint> zookeeper{};

  /// Where others reach a node that has got this port.
  [[nodiscard]] Endpoint advertisedAt(std::uint16_t port) const {
    return advertise.value_or(Endpoint{shownHostOf(listen.value()), port});
  }
};

/// Throws InvalidInput, naming the flag.
Networking readNetworking(const ClusterOptions& options, const Endpoint& http);

}  // namespace henge
