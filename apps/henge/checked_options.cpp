#include "apps/henge/checked_options.hpp"

#include "actors/node/directory.hpp"
#include "storage/policy/routes.hpp"

namespace henge {
namespace {

std::set<Role> readRoles(const ServeOptions& options) {
  std::set<Role> roles;
  for (const auto& name : options.roles) {
    const auto role = findRole(trim(name));
    if (!role) {
      fail(ErrorKind::InvalidInput,
           "--roles takes broker, coordinator, overlord, historical and worker, not [{}]", name);
    }
    roles.insert(*role);
  }
  const auto& cluster = options.cluster;
  if (cluster.zookeeper.empty() && roles.contains(Role::Coordinator) != cluster.join.empty()) {
    fail(ErrorKind::InvalidInput,
         "Without --zookeeper, a node either has the coordinator role or has --join, to find the one that "
         "does");
  }
  if (!cluster.zookeeper.empty() && options.deepStorage.location.empty()) {
    fail(ErrorKind::InvalidInput, "--zookeeper needs --deep-storage, the same on every node");
  }
  const bool holdsRows = roles.contains(Role::Historical) || roles.contains(Role::Worker);
  if (!options.cluster.join.empty() && holdsRows && options.deepStorage.location.empty()) {
    fail(ErrorKind::InvalidInput,
         "A historical or worker that joins needs --deep-storage, the same as the coordinator's");
  }
  return roles;
}

DeepStorageOptions deepStorageOf(const ServeOptions& options) {
  auto storage = options.deepStorage;
  if (storage.location.empty()) {
    storage.location = Path(options.dataDir) / "deep-storage";
  }
  if (const auto parsed = attempt([&] { return parseStorageLocation(storage.location); }); !parsed.ok()) {
    fail(ErrorKind::InvalidInput, "--deep-storage: {}", parsed.error().what());
  }
  return storage;
}

BrokerTiers brokerTiersOf(const ServeOptions& options) {
  BrokerTiers tiers;
  for (const auto& given : options.brokerTiers) {
    const auto name = trim(given);
    if (name.empty() || std::ranges::count(tiers.names, name) > 0) {
      fail(ErrorKind::InvalidInput, "--broker-tiers takes the names of tiers, each once, not [{}]", given);
    }
    tiers.names.emplace_back(name);
  }
  return tiers;
}

std::string brokerPoolOf(const ServeOptions& options, const std::set<Role>& roles) {
  if (options.brokerPool.empty() || options.brokerPool == kDefaultPool) {
    return {};
  }
  if (!roles.contains(Role::Broker)) {
    fail(ErrorKind::InvalidInput, "--broker-pool needs the broker role");
  }
  return checkedPoolName(options.brokerPool);
}

std::shared_ptr<Memcached> memcachedOf(const ServeOptions& options) {
  if (options.memcached.empty()) {
    return nullptr;
  }
  const auto endpoint = readEndpoint("--memcached", options.memcached);
  if (endpoint.port == 0) {
    fail(ErrorKind::InvalidInput, "--memcached takes the server's port, which cannot be 0");
  }
  // Another release may give other answers, or store them in another form.
  return std::make_shared<Memcached>(endpoint.host, endpoint.port, "henge-" HENGE_VERSION ":");
}

}  // namespace

CheckedOptions::CheckedOptions(const ServeOptions& options)
    : roles(readRoles(options)),
      http(options.http.empty() ? std::nullopt : std::optional(readEndpoint("--http", options.http))),
      networking(readNetworking(options.cluster, http.value_or(Endpoint()))),
      access(accessOptionsOf(options.access, http.value_or(Endpoint()))),
      memcached(memcachedOf(options)),
      brokerTiers(brokerTiersOf(options)),
      brokerPool(brokerPoolOf(options, roles)),
      deepStorage(deepStorageOf(options)),
      tranquility(options.tranquility.empty() ? std::nullopt
                                              : std::optional(readTranquilityFile(options.tranquility))) {
  if (http) {
    checkHttpExposure(*http, options.edge, options.access.requiresTokens());
    http::Server::check(options.edge);
  }
}

}  // namespace henge
