// The command line of `henge serve`.
#pragma once

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "apps/henge/audit_flags.hpp"
#include "apps/henge/deep_storage_flags.hpp"
#include "apps/henge/edge_flags.hpp"
#include "apps/henge/number_flag.hpp"
#include "apps/henge/serve.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "base/value.hpp"

namespace henge {

/// Reads a size such as 4G or 1.5G. CLI11 knows the units, but takes no fraction, and reads -1 as the largest
/// size there is.
inline std::optional<std::uint64_t> parseSize(const std::string& text) {
  const auto unitAt = std::min(text.size(), text.find_first_not_of("0123456789."));
  const auto number = parseDouble(text.substr(0, unitAt));
  auto unitBytes = "1" + text.substr(unitAt);
  if (!number || !attempt([&] { return CLI::AsSizeValue(false)(unitBytes); }).ok()) {
    return std::nullopt;
  }
  const auto bytes = *number * std::stod(unitBytes);
  return bytes < static_cast<double>(INT64_MAX) ? std::optional(static_cast<std::uint64_t>(bytes))
                                                : std::nullopt;
}

inline CLI::Validator sizeOfAtLeast(const std::string& least) {
  return {[least](std::string& text) -> std::string {
            const auto bytes = parseSize(text);
            if (!bytes) {
              return fmt::format("takes a size such as 512M or 1.5G, not [{}]", excerpt(text));
            }
            text = std::to_string(*bytes);
            return bytes < parseSize(least) ? "the least is " + least : "";
          },
          ""};
}

inline void addJdbcFlags(CLI::App& command, http::avatica::Limits& limits) {
  const auto add = [&](const char* name, auto& limit, const char* purpose, int most) {
    addNumberFlag(command, name, limit, purpose, 1, most);
  };
  add("--max-jdbc-connections", limits.connections, "How many this node keeps open", 10'000);
  add("--max-jdbc-statements", limits.statements, "How many each connection may have open", 1000);
  add("--jdbc-idle-seconds", limits.idleSeconds, "When an unused connection or statement is closed", 86'400);
  add("--jdbc-unread-seconds", limits.unreadSeconds, "When an unread result set gives way to waiting queries",
      86'400);
}

inline void addUpkeepFlags(CLI::App& command, ServeOptions& options) {
  addNumberFlag(command, "--upkeep-seconds", options.upkeepSeconds,
                "How often retention, balancing, file collection and automatic compaction run", 1, 86'400);
  addNumberFlag(command, "--collect-grace-seconds", options.collectGraceSeconds,
                "How long deep storage keeps a file that is no longer needed", 0, 365 * 86'400);
  addNumberFlag(command, "--segment-lifetime-seconds", options.segmentLifetimeSeconds,
                "How long a lost historical's segments wait for it before they go to others", 0,
                365 * 86'400);
  addNumberFlag(command, "--checkpoint-records", options.checkpointRecords,
                "How many changes of the catalog lie between its checkpoints", 1, 1'000'000);
}

inline void addClusterFlags(CLI::App& command, ClusterOptions& options) {
  const auto addList = [&](const char* name, auto& addresses, const char* purpose) {
    command.add_option(name, addresses, purpose)->delimiter(',')->type_name("HOST:PORT,...")->default_str("");
  };
  command.add_option("--listen", options.listen, "Where other nodes connect")->type_name("HOST:PORT");
  command.add_option("--advertise", options.advertise, "How they reach --listen, if by another address")
      ->type_name("HOST:PORT");
  addList("--join", options.join, "The --listen of any other nodes");
  addList("--zookeeper", options.zookeeper, "Elects among coordinators and overlords, and finds them");
  command
      .add_option("--tls-cert", options.tlsCertificate, "This node's certificate, for links between nodes")
      ->type_name("FILE");
  command.add_option("--tls-key", options.tlsKey, "Its private key")->type_name("FILE");
  command.add_option("--tls-ca", options.tlsAuthority, "The authority that signs the cluster's certificates")
      ->type_name("FILE");
  command.add_flag("--allow-plain-cluster", options.allowsPlain,
                   "Let --listen go beyond loopback without TLS");
  addNumberFlag(command, "--node-timeout-seconds", options.nodeTimeoutSeconds,
                "When a silent node counts as lost", 2, 600);
}

inline void addAccessFlags(CLI::App& command, AccessFlags& flags) {
  command.add_flag("--require-tokens", flags.requireTokens,
                   "Turn access control on, even if the cluster has no token");
  command
      .add_option("--admin-token-file", flags.adminTokenFile,
                  "The same, and this file's secret has every right here")
      ->type_name("FILE");
  command
      .add_option("--http-hosts", flags.hosts,
                  "Names besides localhost by which a node without access control is called")
      ->delimiter(',')
      ->type_name("NAME,...")
      ->default_str("");
}

/// Each is also a key of the config file and a variable of the environment.
inline void addNodeFlags(CLI::App& command, ServeOptions& options) {
  command.option_defaults()->always_capture_default();
  command.add_option("--data-dir", options.dataDir, "This node's own files")->type_name("DIR");
  command.add_option("--http", options.http, "Where to serve Druid's API")->type_name("HOST:PORT");
  addAccessFlags(command, options.access);
  addEdgeFlags(command, options.edge);
  command.add_option("--memory", options.memoryBytes, "The limit for queries, ingestion and caches")
      ->transform(sizeOfAtLeast("64M"))
      ->type_name("SIZE")
      ->default_str("4G");
  command.add_option("--roles", options.roles, "What this node does")->delimiter(',')->type_name("ROLE,...");
  addClusterFlags(command, options.cluster);
  command
      .add_option("--deep-storage", options.deepStorage.location,
                  "The folder, s3://BUCKET/PREFIX or webhdfs://HOST:PORT/PATH that all nodes share; by "
                  "default in --data-dir")
      ->type_name("LOCATION");
  addDeepStorageFlags(command, options.deepStorage);
  command.add_option("--tier", options.tier, "The tier of this node's historical")->type_name("NAME");
  command
      .add_option("--capacity", options.capacityBytes,
                  "How much a historical may hold; by default its disk's size")
      ->transform(sizeOfAtLeast("1K"))
      ->type_name("SIZE")
      ->default_str("");
  addNumberFlag(command, "--task-slots", options.taskSlots,
                "How many loads, and compactions, a worker runs at once", 1, 4);
  addNumberFlag(command, "--max-time-chunks", options.maxTimeChunks, "How many one task may cover", 1,
                1'000'000);
  command
      .add_option("--broker-tiers", options.brokerTiers,
                  "The only tiers that a broker reads; the earlier first")
      ->delimiter(',')
      ->type_name("NAME,...")
      ->default_str("");
  command
      .add_option("--broker-pool", options.brokerPool,
                  "A broker in a pool takes only the queries routed to it")
      ->type_name("NAME");
  command.add_option("--memcached", options.memcached, "Where brokers share cached answers")
      ->type_name("HOST:PORT");
  addNumberFlag(command, "--max-running-queries", options.maxRunningQueries,
                "How many a broker runs at once; by default one for each 32M of --memory, from 4 to 32", 1,
                256)
      ->default_str("");
  addNumberFlag(command, "--max-queued-queries", options.maxQueuedQueries, "How many more may wait", 0,
                10'000);
  command
      .add_option("--tranquility", options.tranquility, "A Tranquility config, whose datasources are to run")
      ->type_name("FILE");
  addAuditFlags(command, options.auditBytes, sizeOfAtLeast("4M"));
  addUpkeepFlags(command, options);
  addJdbcFlags(command, options.jdbc);
}

template <class Choice>
CLI::Option* addChoiceFlag(CLI::App& command, const char* flag, Choice& chosen,
                           const std::vector<std::pair<std::string, Choice>>& choices, const char* purpose) {
  const auto choose = [flag, &chosen, choices](const std::string& given) {
    std::vector<std::string> names;
    for (const auto& [name, choice] : choices) {
      if (name == lowerCase(given)) {
        chosen = choice;
        return;
      }
      names.push_back(name);
    }
    throw CLI::ValidationError(
        flag, fmt::format("takes one of {}, not [{}]", fmt::join(names, ", "), excerpt(given)));
  };
  return command.add_option_function<std::string>(flag, choose, purpose)
      ->type_name("NAME")
      ->default_str(choices.front().first);
}

/// A REPL has none of these, so that it leaves a config's log file to the server.
inline void addLogFlags(CLI::App& command, log::Output& output) {
  addChoiceFlag(command, "--log-format", output.format,
                {{"text", log::Format::Text}, {"json", log::Format::Json}},
                "text, or json for an object on each line");
  addChoiceFlag(command, "--log-level", output.level,
                {{"info", log::Level::Info}, {"warning", log::Level::Warning}, {"error", log::Level::Error}},
                "The least that is logged: info, warning or error");
  command.add_option("--log-file", output.file, "Where the log goes; by default standard error")
      ->type_name("FILE");
  command.add_option("--log-file-size", output.fileBytes, "When that file is rotated")
      ->transform(sizeOfAtLeast("1K"))
      ->type_name("SIZE")
      ->default_str(fmt::format("{}M", log::Output::kUsualFileBytes >> 20U));
  addNumberFlag(command, "--log-files", output.olderFiles, "How many older files are kept beside it", 1, 1000)
      ->default_str(std::to_string(log::Output::kUsualOlderFiles));
}

inline void addServeCommand(CLI::App& app) {
  const auto options = std::make_shared<ServeOptions>();
  auto& command = *app.add_subcommand("serve", "Run a node");
  addNodeFlags(command, *options);
  const auto logOutput = std::make_shared<log::Output>();
  addLogFlags(command, *logOutput);
  command.footer(R"(Each flag is also a variable, such as HENGE_DATA_DIR, and a key of the --config
file, such as data-dir = "/var/lib/henge". Flags win, then variables.

Examples:
  henge serve
  henge serve --data-dir events --http 127.0.0.1:9999 --memory 1.5G
  HENGE_MEMORY=8G henge serve --config henge.toml)");
  command.callback([options, logOutput] { serve(*options, *logOutput); });
}

}  // namespace henge
