#include "apps/henge/serve.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include "actors/node/node.hpp"
#include "apps/henge/networking.hpp"
#include "apps/henge/tranquility.hpp"
#include "apps/http/gateway.hpp"
#include "apps/http/push/routes.hpp"
#include "base/log.hpp"
#include "ingest/kafka/clusters.hpp"

namespace henge {
namespace {

std::set<Role> readRoles(const ServeOptions& options) {
  static const std::map<std::string_view, Role> kRoles{{"broker", Role::Broker},
                                                       {"coordinator", Role::Coordinator},
                                                       {"overlord", Role::Overlord},
                                                       {"historical", Role::Historical},
                                                       {"worker", Role::Worker}};
  std::set<Role> roles;
  for (const auto& name : options.roles) {
    const auto role = kRoles.find(trim(name));
    if (role == kRoles.end()) {
      fail(ErrorKind::InvalidInput,
           "--roles takes broker, coordinator, overlord, historical and worker, not [{}]", name);
    }
    roles.insert(role->second);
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
  const bool usesDeepStorage = roles.contains(Role::Historical) || roles.contains(Role::Worker);
  if (!options.cluster.join.empty() && usesDeepStorage && options.deepStorage.location.empty()) {
    fail(ErrorKind::InvalidInput,
         "A historical or worker that joins needs --deep-storage, the same as the coordinator's");
  }
  return roles;
}

/// Held until the process ends, however it ends.
void lockDataFolder(const Path& folder) {
  const int file = open((folder / "lock").c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0644);
  if (file < 0) {
    fail(ErrorKind::Unavailable, "Cannot write to [{}]: {}", folder.string(),
         std::generic_category().message(errno));
  }
  if (flock(file, LOCK_EX | LOCK_NB) != 0) {
    fail(ErrorKind::Conflict, "Another Henge is using [{}]; give each its own --data-dir", folder.string());
  }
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

AdmissionLimits admissionLimitsOf(const ServeOptions& options) {
  constexpr std::size_t kMemoryPerQuery = 32 * kMiB;
  const auto fitting = std::clamp<std::size_t>(options.memoryBytes / kMemoryPerQuery, 4, 32);
  return {options.maxRunningQueries > 0 ? options.maxRunningQueries : fitting, options.maxQueuedQueries};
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

void serve(const ServeOptions& options) {
  const auto roles = readRoles(options);
  const auto httpEndpoint = readEndpoint("--http", options.http);
  const auto networking = readNetworking(options.cluster, httpEndpoint);
  const auto memcached = memcachedOf(options);
  const auto brokerTiers = brokerTiersOf(options);
  if (options.dataDir.empty()) {
    fail(ErrorKind::InvalidInput, "--data-dir takes a folder, and cannot be empty");
  }
  const auto deepOptions = deepStorageOf(options);
  const auto tranquility =
      options.tranquility.empty() ? std::nullopt : std::optional(readTranquilityFile(options.tranquility));
  const Path dataFolder = options.dataDir;
  auto& files = localFileSystem();
  createFolders(files, dataFolder);
  lockDataFolder(dataFolder);

  http::Server server(httpEndpoint);
  MemoryBudget memory(options.memoryBytes);
  const auto deepStorage = openDeepStorage(deepOptions, files, dataFolder / "spill");
  std::random_device entropy;
  Random random((std::uint64_t{entropy()} << 32U) | entropy());
  CommonIdCache idCache(memory);
  Runtime runtime(networking.runtime);
  const Services services{runtime,
                          memory,
                          files,
                          *deepStorage,
                          random,
                          idCache,
                          makeKafkaConnector(runtime.drivers()),
                          dataFolder / "spill",
                          options.maxTimeChunks,
                          std::chrono::seconds(options.upkeepSeconds),
                          std::chrono::seconds(options.collectGraceSeconds),
                          std::chrono::seconds(options.segmentLifetimeSeconds)};
  const std::unique_ptr<Runtime, void (*)(Runtime*)> stopsBeforeServicesGo(
      &runtime, [](Runtime* running) { running->shutDown(); });

  const auto address =
      networking.listen ? networking.advertisedAt(runtime.listen(*networking.listen)) : Endpoint();
  const auto gateway = runtime.spawn<http::Gateway>(services, options.jdbc);
  const auto withGateway = [gateway](std::function<void(http::Gateway&)> action) {
    post(gateway.address,
         [action = std::move(action)](Actor& actor) { action(static_cast<http::Gateway&>(actor)); });
  };
  const auto node = startNode(
      services, {.roles = roles,
                 .dataFolder = dataFolder,
                 .tier = options.tier,
                 .capacityBytes = options.capacityBytes > 0 ? options.capacityBytes
                                                            : std::filesystem::space(dataFolder).capacity,
                 .taskSlots = options.taskSlots,
                 .admission = admissionLimitsOf(options),
                 .brokerTiers = brokerTiers,
                 .memcached = memcached,
                 .address = address,
                 .seeds = {networking.join},
                 .zookeeper = networking.zookeeper,
                 // So that a standby leads by the time that the others give the leader up.
                 .electionTimeout = networking.runtime.nodeTimeout * 3 / 5,
                 .users = {gateway},
                 .facts = {namingHostOf(httpEndpoint, address), server.port(), {}, http::reportedVersion()},
                 .metadataLimits = {options.checkpointRecords}});
  withGateway([id = node.id](http::Gateway& actor) { actor.setNode(id); });
  if (tranquility) {
    withGateway([plan = *tranquility](http::Gateway& actor) { startTranquility(actor, plan); });
  }
  if (networking.listen) {
    runtime.acceptFor(node.member);
    log::info("Other nodes can join at {}", address.text());
  }
  log::info("Node [{}] serves http://{}:{}, with its data in [{}]", node.id.value, httpEndpoint.host,
            server.port(), dataFolder.string());
  server.run(std::bind_front(http::screenPush, options.memoryBytes),
             [&](http::Request request, http::Responder respond) {
               withGateway([request = std::move(request), respond = std::move(respond)](
                               http::Gateway& actor) mutable { actor.handle(std::move(request), respond); });
             });
  log::info("Stopping");
  // A mark that stays harms nothing.
  std::ignore = attempt([&] { removeMark(node, *deepStorage); });
}

}  // namespace henge
