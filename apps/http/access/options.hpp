// What a node is told of access when it starts. The rest is in the policy.
#pragma once

#include <string>
#include <vector>

namespace henge::http {

struct AccessOptions {
  /// Even while the cluster has none.
  bool requiresTokens = false;
  /// Of a secret with every right, which only this node knows. May be empty.
  std::string adminHash{};
  /// Whether, without access control, a request's Host must be loopback or one of `hosts`.
  bool checksHost = false;
  std::vector<std::string> hosts{};
};

}  // namespace henge::http
