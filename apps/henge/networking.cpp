#include "apps/henge/networking.hpp"

#include <sys/utsname.h>

#include "actors/node/directory.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "storage/policy/networks.hpp"

namespace henge {
namespace {

Endpoint readDestination(std::string_view flag, std::string_view text) {
  auto endpoint = readEndpoint(flag, trim(text));
  if (endpoint.port == 0) {
    fail(ErrorKind::InvalidInput, "{} takes a port that can be dialled, which 0 is not", flag);
  }
  return endpoint;
}

std::vector<Endpoint> readDestinations(std::string_view flag, const std::vector<std::string>& texts) {
  std::vector<Endpoint> endpoints;
  std::ranges::transform(texts, std::back_inserter(endpoints), std::bind_front(readDestination, flag));
  return endpoints;
}

std::optional<TlsFiles> readTlsFiles(const ClusterOptions& options) {
  const auto missing =
      int{options.tlsCertificate.empty()} + int{options.tlsKey.empty()} + int{options.tlsAuthority.empty()};
  if (missing == 1 || missing == 2) {
    fail(ErrorKind::InvalidInput, "--tls-cert, --tls-key and --tls-ca go together");
  }
  return missing == 0 ? std::optional(TlsFiles{options.tlsCertificate, options.tlsKey, options.tlsAuthority})
                      : std::nullopt;
}

void checkExposure(const Networking& networking, const ClusterOptions& options) {
  const bool joinsFar = !std::ranges::all_of(networking.join, isLoopback);
  const auto isAllFar = [](const auto& endpoints) {
    return !endpoints.empty() && std::ranges::none_of(endpoints, isLoopback);
  };
  if (options.listen.empty() && (isAllFar(networking.join) || isAllFar(networking.zookeeper))) {
    fail(ErrorKind::InvalidInput,
         "A node whose {} is on another machine needs --listen, with an address that other nodes can reach",
         isAllFar(networking.join) ? "--join" : "--zookeeper");
  }
  if ((joinsFar || !isLoopback(networking.listen.value())) && !networking.runtime.tls &&
      !options.allowsPlain) {
    fail(ErrorKind::InvalidInput,
         "{} goes beyond loopback, where anyone could read and change all data. Give --tls-cert, --tls-key "
         "and --tls-ca, or on a trusted network --allow-plain-cluster",
         isLoopback(*networking.listen) ? "--join" : "--listen");
  }
}

}  // namespace

bool isLoopback(const Endpoint& endpoint) {
  return endpoint.host == "localhost" || isLoopbackAddress(endpoint.host);
}

Endpoint readEndpoint(std::string_view flag, std::string_view text) {
  auto endpoint = parseEndpoint(text);
  if (!endpoint) {
    fail(ErrorKind::InvalidInput, "{} takes HOST:PORT, not [{}]", flag, text);
  }
  return std::move(*endpoint);
}

std::string shownHostOf(const Endpoint& endpoint) {
  utsname machine{};
  const bool isAny = endpoint.host == "0.0.0.0" || endpoint.host == "::";
  return isAny && uname(&machine) == 0 ? machine.nodename : endpoint.host;
}

std::string namingHostOf(const Endpoint& http, const Endpoint& advertised) {
  return isLoopback(http) && advertised.port != 0 && !isLoopback(advertised) ? advertised.host
                                                                             : shownHostOf(http);
}

void checkHttpExposure(const Endpoint& http, const http::EdgeOptions& edge, bool requiresTokens) {
  if (edge.certificateFile.empty() != edge.keyFile.empty()) {
    fail(ErrorKind::InvalidInput, "--https-cert and --https-key go together");
  }
  if (isLoopback(http)) {
    return;
  }
  if (!requiresTokens && !edge.allowsOpen) {
    fail(ErrorKind::InvalidInput,
         "--http goes beyond loopback, where anyone could read and change all data. Give --admin-token-file "
         "or --require-tokens, or on a trusted network --allow-open-http");
  }
  if (requiresTokens && !edge.isHttps()) {
    log::warning(
        "--http goes beyond loopback without HTTPS, so tokens can be read on their way. Give --https-cert "
        "and --https-key");
  }
}

Networking readNetworking(const ClusterOptions& options, const Endpoint& http) {
  Networking networking{.runtime = {.tls = readTlsFiles(options),
                                    .nodeTimeout = std::chrono::seconds(options.nodeTimeoutSeconds)},
                        .join = readDestinations("--join", options.join),
                        .zookeeper = readDestinations("--zookeeper", options.zookeeper)};
  if (!options.advertise.empty()) {
    if (options.listen.empty()) {
      fail(ErrorKind::InvalidInput, "--advertise says how others reach --listen, which is not given");
    }
    networking.advertise = readDestination("--advertise", options.advertise);
  }
  if (options.listen.empty() && options.join.empty() && options.zookeeper.empty()) {
    return networking;
  }
  networking.runtime.mode = Runtime::Options::Mode::Networked;
  networking.listen = readEndpoint("--listen", options.listen.empty() ? "127.0.0.1:0" : options.listen);
  if (http.port != 0 && networking.listen == http) {
    fail(ErrorKind::InvalidInput, "--listen and --http are both [{}]; give each its own port",
         options.listen);
  }
  checkExposure(networking, options);
  return networking;
}

}  // namespace henge
