#include "apps/henge/serve.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/utsname.h>

#include "actors/node/node.hpp"
#include "apps/henge/tranquility.hpp"
#include "apps/http/gateway.hpp"
#include "apps/http/push/routes.hpp"
#include "base/log.hpp"
#include "ingest/kafka/clusters.hpp"

namespace henge {
namespace {

Endpoint readEndpoint(std::string_view flag, std::string_view text) {
  const auto colon = text.rfind(':');
  const auto port = colon == std::string_view::npos ? -1 : parseLong(text.substr(colon + 1)).value_or(-1);
  auto host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
  }
  if (host.empty() || host.find('/') != std::string_view::npos || port < 0 || port > UINT16_MAX) {
    fail(ErrorKind::InvalidInput, "{} takes HOST:PORT, not [{}]", flag, text);
  }
  return {std::string(host), static_cast<std::uint16_t>(port)};
}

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
  if (roles.contains(Role::Coordinator) != options.join.empty()) {
    fail(ErrorKind::InvalidInput,
         "A node either has the coordinator role or has --join, to find the one that does");
  }
  const bool usesDeepStorage = roles.contains(Role::Historical) || roles.contains(Role::Worker);
  if (!options.join.empty() && usesDeepStorage && options.deepStorage.empty()) {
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

Path deepStorageFolder(const ServeOptions& options) {
  if (options.deepStorage.find("://") != std::string::npos) {
    fail(ErrorKind::InvalidInput, "--deep-storage takes a folder; [{}] is not supported",
         options.deepStorage);
  }
  return options.deepStorage.empty() ? Path(options.dataDir) / "deep-storage" : Path(options.deepStorage);
}

std::vector<Endpoint> readJoinEndpoints(const ServeOptions& options) {
  std::vector<Endpoint> endpoints;
  endpoints.reserve(options.join.size());
  for (const auto& address : options.join) {
    endpoints.push_back(readEndpoint("--join", address));
  }
  return endpoints;
}

Dialer dialerFor(Runtime& runtime, const std::vector<Endpoint>& endpoints) {
  return [&runtime, endpoints, turn = std::make_shared<std::size_t>()] {
    return runtime.connect(endpoints[(*turn)++ % endpoints.size()]);
  };
}

AdmissionLimits admissionLimitsOf(const ServeOptions& options) {
  constexpr std::size_t kMemoryPerQuery = 32 * kMiB;
  const auto fitting = std::clamp<std::size_t>(options.memoryBytes / kMemoryPerQuery, 4, 32);
  return {options.maxRunningQueries > 0 ? options.maxRunningQueries : fitting, options.maxQueuedQueries};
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

/// An address that stands for every interface would not tell one machine from another.
std::string shownHostOf(const Endpoint& endpoint) {
  utsname machine{};
  const bool isAny = endpoint.host == "0.0.0.0" || endpoint.host == "::";
  return isAny && uname(&machine) == 0 ? machine.nodename : endpoint.host;
}

}  // namespace

void serve(const ServeOptions& options) {
  const auto roles = readRoles(options);
  const auto httpEndpoint = readEndpoint("--http", options.http);
  const auto listen =
      options.listen.empty() ? std::nullopt : std::optional(readEndpoint("--listen", options.listen));
  if (listen && listen->port != 0 && listen->port == httpEndpoint.port && listen->host == httpEndpoint.host) {
    fail(ErrorKind::InvalidInput, "--listen and --http are both [{}]; give each its own port",
         options.listen);
  }
  const auto join = readJoinEndpoints(options);
  const auto memcached = memcachedOf(options);
  if (options.dataDir.empty()) {
    fail(ErrorKind::InvalidInput, "--data-dir takes a folder, and cannot be empty");
  }
  const auto deepFolder = deepStorageFolder(options);
  const auto tranquility =
      options.tranquility.empty() ? std::nullopt : std::optional(readTranquilityFile(options.tranquility));
  const Path dataFolder = options.dataDir;
  auto& files = localFileSystem();
  createFolders(files, dataFolder);
  lockDataFolder(dataFolder);

  http::Server server(httpEndpoint);
  MemoryBudget memory(options.memoryBytes);
  const auto deepStorage = openFolderStorage(files, deepFolder);
  std::random_device entropy;
  Random random((std::uint64_t{entropy()} << 32U) | entropy());
  CommonIdCache idCache(memory);
  using Mode = Runtime::Options::Mode;
  Runtime runtime({listen || !join.empty() ? Mode::Networked : Mode::Alone});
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
                          std::chrono::seconds(options.collectGraceSeconds)};
  const std::unique_ptr<Runtime, void (*)(Runtime*)> stopsBeforeServicesGo(
      &runtime, [](Runtime* running) { running->shutDown(); });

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
                 .memcached = memcached,
                 .dial = dialerFor(runtime, join),
                 .users = {gateway},
                 .facts = {shownHostOf(httpEndpoint), server.port(), {}, http::reportedVersion()}});
  withGateway([id = node.id](http::Gateway& actor) { actor.setNode(id); });
  if (tranquility) {
    withGateway([plan = *tranquility](http::Gateway& actor) { startTranquility(actor, plan); });
  }
  if (listen) {
    log::info("Other nodes can join at {}:{}", listen->host, runtime.listen(node.member, *listen));
  }
  log::info("Node [{}] serves http://{}:{}, with its data in [{}]", node.id.value, httpEndpoint.host,
            server.port(), dataFolder.string());
  server.run(std::bind_front(http::screenPush, options.memoryBytes),
             [&](http::Request request, http::Responder respond) {
               withGateway([request = std::move(request), respond = std::move(respond)](
                               http::Gateway& actor) mutable { actor.handle(std::move(request), respond); });
             });
  log::info("Stopping");
}

}  // namespace henge
