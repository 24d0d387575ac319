#include "apps/henge/running_node.hpp"

#include <thread>

#include <fcntl.h>
#include <sys/file.h>

#include "actors/node/chronicle.hpp"
#include "actors/node/node.hpp"
#include "actors/runtime/carrier.hpp"
#include "apps/henge/checked_options.hpp"
#include "apps/henge/heap_keeper.hpp"
#include "apps/http/push/routes.hpp"
#include "apps/http/request_memory.hpp"
#include "base/entropy.hpp"
#include "base/log.hpp"
#include "ingest/kafka/clusters.hpp"

namespace henge {
namespace {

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

AdmissionLimits admissionLimitsOf(const ServeOptions& options) {
  constexpr std::size_t kMemoryPerQuery = 32 * kMiB;
  const auto fitting = std::clamp<std::size_t>(options.memoryBytes / kMemoryPerQuery, 4, 32);
  return {options.maxRunningQueries > 0 ? options.maxRunningQueries : fitting, options.maxQueuedQueries};
}

Path claimDataFolder(const ServeOptions& options) {
  if (options.dataDir.empty()) {
    fail(ErrorKind::InvalidInput, "--data-dir takes a folder, and cannot be empty");
  }
  createFolders(localFileSystem(), options.dataDir);
  lockDataFolder(options.dataDir);
  return options.dataDir;
}

void screenCaller(http::Gateway& gateway, const http::Request& head, const http::Responder& refuse) {
  auto screened = attempt([&] { return gateway.screen(head); });
  if (auto refusal = screened.ok() ? std::move(screened.value()) : http::errorResponse(screened.error())) {
    refuse(std::move(*refusal));
  }
}

/// Takes a request on the server's thread, and has the gateway call `take` with it.
template <class Take>
auto onGateway(const Ref<GatewayProtocol>& gateway, Take take) {
  return [gateway, take](http::Request request, http::Responder respond) {
    Carrier carrier(Carrier::Takes::Actors);
    Carrier::collect([&] {
      post(gateway.address,
           [take, request = std::move(request), respond = std::move(respond)](Actor& actor) mutable {
             take(static_cast<http::Gateway&>(actor), std::move(request), respond);
           });
    });
    carrier.run();
  };
}

}  // namespace

struct RunningNode::Parts {
  explicit Parts(const ServeOptions& options)
      : checked(options),
        dataFolder(claimDataFolder(options)),
        memory(options.memoryBytes),
        server(checked.http ? std::make_unique<http::Server>(*checked.http, options.edge) : nullptr),
        heapKeeper(keepHeapWithin(options.memoryBytes)),
        deepStorage(openDeepStorage(checked.deepStorage, localFileSystem(), dataFolder / "spill")),
        runtime(checked.networking.runtime),
        services{runtime,
                 memory,
                 localFileSystem(),
                 *deepStorage,
                 random,
                 idCache,
                 makeKafkaConnector(runtime.drivers()),
                 dataFolder / "spill",
                 options.maxTimeChunks,
                 std::chrono::seconds(options.upkeepSeconds),
                 std::chrono::seconds(options.collectGraceSeconds),
                 std::chrono::seconds(options.segmentLifetimeSeconds),
                 runtime.spawn<Chronicle>()},
        gateway(runtime.spawn<http::Gateway>(services, options.jdbc, checked.access,
                                             http::AuditOptions{options.auditBytes, dataFolder / "audit"})) {}
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;

  ~Parts() {
    listener = {};
    // A mark that stays harms nothing.
    std::ignore = attempt([&] { removeMark(node, *deepStorage); });
    runtime.shutDown();
  }

  [[nodiscard]] NodeOptions nodeOptions(const ServeOptions& options, const Endpoint& address) const {
    return {.roles = checked.roles,
            .dataFolder = dataFolder,
            .tier = options.tier,
            .capacityBytes = options.capacityBytes > 0 ? options.capacityBytes
                                                       : std::filesystem::space(dataFolder).capacity,
            .taskSlots = options.taskSlots,
            .admission = admissionLimitsOf(options),
            .brokerTiers = checked.brokerTiers,
            .memcached = checked.memcached,
            .address = address,
            .seeds = {checked.networking.join},
            .zookeeper = checked.networking.zookeeper,
            // So that a standby leads by the time that the others give the leader up.
            .electionTimeout = checked.networking.runtime.nodeTimeout * 3 / 5,
            .users = {gateway.as<DirectoryUser>()},
            .facts = {.host = server ? namingHostOf(*checked.http, address) : address.host,
                      .port = server ? server->port() : std::uint16_t{0},
                      .version = http::reportedVersion(),
                      .isHttps = options.edge.isHttps()},
            .metadataLimits = {options.checkpointRecords},
            .gateway = gateway,
            .brokerPool = checked.brokerPool};
  }

  const CheckedOptions checked;
  const Path dataFolder;
  MemoryBudget memory;
  http::RequestMemory::Pool requestMemory{memory};
  const std::unique_ptr<http::Server> server;
  const std::jthread heapKeeper;
  const std::unique_ptr<DeepStorage> deepStorage;
  Random random{drawEntropy()};
  CommonIdCache idCache{memory};
  Runtime runtime;
  const Services services;
  const Ref<GatewayProtocol> gateway;
  NodeInfo node;
  std::jthread listener;
};

RunningNode::RunningNode(const ServeOptions& options) : parts_(std::make_unique<Parts>(options)) {
  auto& parts = *parts_;
  const auto& networking = parts.checked.networking;
  const auto address =
      networking.listen ? networking.advertisedAt(parts.runtime.listen(*networking.listen)) : Endpoint();
  parts.node = startNode(parts.services, parts.nodeOptions(options, address));
  withGateway([id = parts.node.id](http::Gateway& actor) { actor.setNode(id); });
  if (const auto& plan = parts.checked.tranquility) {
    withGateway([plan = *plan](http::Gateway& actor) { startTranquility(actor, plan); });
  }
  if (networking.listen) {
    parts.runtime.acceptFor(parts.node.member);
    log::info("Other nodes can join at {}", address.text());
  }
  if (!parts.server) {
    return;
  }
  parts.listener = std::jthread([&parts](const std::stop_token& stop) {
    parts.server->run(
        {.screenSize = std::bind_front(http::screenPush, parts.memory.limitBytes()),
         .screenCaller = onGateway(parts.gateway, screenCaller),
         .handle = onGateway(parts.gateway, std::mem_fn(&http::Gateway::handle)),
         .openMemory = [&parts] { return std::make_shared<http::RequestMemory>(parts.requestMemory); }},
        stop);
  });
}

RunningNode::~RunningNode() = default;

const NodeInfo& RunningNode::info() const {
  return parts_->node;
}

void RunningNode::withGateway(std::function<void(http::Gateway&)> action) const {
  post(parts_->gateway.address,
       [action = std::move(action)](Actor& actor) { action(static_cast<http::Gateway&>(actor)); });
}

}  // namespace henge
