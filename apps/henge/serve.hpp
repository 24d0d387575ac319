// `henge serve`: one node, until it is told to stop.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "apps/http/avatica/limits.hpp"
#include "apps/http/edge/options.hpp"
#include "apps/http/monitoring/options.hpp"
#include "base/log_output.hpp"
#include "ingest/context.hpp"
#include "storage/deep_storage_options.hpp"
#include "storage/metadata_tables.hpp"

namespace henge {

/// How a node finds and meets the others.
struct ClusterOptions {
  std::string listen;
  std::string advertise;
  std::vector<std::string> join;
  std::vector<std::string> zookeeper;
  std::string tlsCertificate;
  std::string tlsKey;
  std::string tlsAuthority;
  bool allowsPlain = false;
  std::uint32_t nodeTimeoutSeconds = 10;
};

struct AccessFlags {
  bool requireTokens = false;
  std::string adminTokenFile;
  std::vector<std::string> hosts;

  [[nodiscard]] bool requiresTokens() const { return requireTokens || !adminTokenFile.empty(); }
};

/// As typed on the command line.
struct ServeOptions {
  std::string dataDir = "henge-data";
  std::string http = "127.0.0.1:8888";
  std::uint64_t memoryBytes = std::uint64_t{4} << 30U;
  std::vector<std::string> roles{"broker", "coordinator", "overlord", "historical", "worker"};
  AccessFlags access;
  http::EdgeOptions edge;
  ClusterOptions cluster;
  DeepStorageOptions deepStorage;
  std::string tier = "_default_tier";
  /// Zero for the size of the disk.
  std::uint64_t capacityBytes = 0;
  std::uint32_t taskSlots = 2;
  std::string memcached;
  std::vector<std::string> brokerTiers;
  std::string brokerPool;
  std::string tranquility;
  /// Zero for as many as suit the memory.
  std::size_t maxRunningQueries = 0;
  std::size_t maxQueuedQueries = 200;
  std::uint64_t maxTimeChunks = IngestContext::kDefaultMaxTimeChunks;
  std::uint32_t upkeepSeconds = 30;
  std::uint32_t collectGraceSeconds = 600;
  std::uint32_t segmentLifetimeSeconds = 60;
  std::uint64_t checkpointRecords = MetadataLimits::kDefaultCheckpointRecords;
  http::avatica::Limits jdbc;
  std::uint64_t auditBytes = http::AuditOptions::kDefaultBytes;
};

/// Throws if the node cannot start.
void serve(const ServeOptions& options, const log::Output& logOutput);

}  // namespace henge
