// The command line.
#include <csignal>
#include <iostream>

#include <CLI/CLI.hpp>

#include "apps/henge/config_file.hpp"
#include "apps/henge/deep_storage_flags.hpp"
#include "apps/henge/serve.hpp"
#include "apps/henge/transfer/flags.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "base/value.hpp"

/// jemalloc keeps large blocks for reuse instead of unmapping them at once. Faulting a query's arrays in
/// afresh would cost more than filling them.
extern "C" const char* malloc_conf;  // NOLINT(readability-identifier-naming)
const char* malloc_conf =
    "oversize_threshold:0,background_thread:true";  // NOLINT(readability-identifier-naming)

namespace {

/// Reads a size such as 4G or 1.5G. CLI11 knows the units, but takes no fraction, and reads -1 as the largest
/// size there is.
std::optional<std::uint64_t> parseSize(const std::string& text) {
  const auto unitAt = std::min(text.size(), text.find_first_not_of("0123456789."));
  const auto number = henge::parseDouble(text.substr(0, unitAt));
  auto unitBytes = "1" + text.substr(unitAt);
  if (!number || !henge::attempt([&] { return CLI::AsSizeValue(false)(unitBytes); }).ok()) {
    return std::nullopt;
  }
  const auto bytes = *number * std::stod(unitBytes);
  return bytes < static_cast<double>(INT64_MAX) ? std::optional(static_cast<std::uint64_t>(bytes))
                                                : std::nullopt;
}

CLI::Validator sizeOfAtLeast(const std::string& least) {
  return {[least](std::string& text) -> std::string {
            const auto bytes = parseSize(text);
            if (!bytes) {
              return fmt::format("takes a size such as 512M or 1.5G, not [{}]", henge::excerpt(text));
            }
            text = std::to_string(*bytes);
            return bytes < parseSize(least) ? "the least is " + least : "";
          },
          ""};
}

/// Reads a file of the options of `serve`. Another command takes those that it has too.
class ServeConfig final : public CLI::ConfigTOML {
 public:
  explicit ServeConfig(const CLI::App& app) : app_(app) {
    const auto& serve = *app.get_subcommand("serve");
    for (const auto* option : serve.get_options()) {
      if (option != serve.get_help_ptr()) {
        const auto values = std::min(option->get_expected_max(), 2);
        keys_[option->get_single_name()] =
            std::array{henge::Arity::Switch, henge::Arity::One, henge::Arity::List}.at(values);
      }
    }
  }

  std::vector<CLI::ConfigItem> from_config(std::istream& file) const override {
    std::vector<CLI::ConfigItem> items;
    for (const auto& [key, values] : henge::readConfigFile(file, keys_)) {
      for (const auto* command : app_.get_subcommands()) {
        if (command->get_option_no_throw("--" + key) != nullptr) {
          items.push_back({{command->get_name()}, key, values});
        }
      }
    }
    return items;
  }

 private:
  const CLI::App& app_;
  henge::ConfigKeys keys_;
};

void addJdbcOptions(CLI::App& serve, henge::http::avatica::Limits& limits) {
  const auto add = [&](const char* name, auto& limit, const char* purpose, int most) {
    serve.add_option(name, limit, purpose)->check(CLI::Range(1, most).description(""))->type_name("N");
  };
  add("--max-jdbc-connections", limits.connections, "How many this node keeps open", 10'000);
  add("--max-jdbc-statements", limits.statements, "How many each connection may have open", 1000);
  add("--jdbc-idle-seconds", limits.idleSeconds, "When an unused connection or statement is closed", 86'400);
  add("--jdbc-unread-seconds", limits.unreadSeconds, "When an unread result set gives way to waiting queries",
      86'400);
}

void addUpkeepOptions(CLI::App& serve, henge::ServeOptions& options) {
  serve
      .add_option("--upkeep-seconds", options.upkeepSeconds,
                  "How often retention, balancing, file collection and automatic compaction run")
      ->check(CLI::Range(1, 86'400).description(""))
      ->type_name("N");
  serve
      .add_option("--collect-grace-seconds", options.collectGraceSeconds,
                  "How long deep storage keeps a file that is no longer needed")
      ->check(CLI::Range(0, 365 * 86'400).description(""))
      ->type_name("N");
  serve
      .add_option("--segment-lifetime-seconds", options.segmentLifetimeSeconds,
                  "How long a lost historical's segments wait for it before they go to others")
      ->check(CLI::Range(0, 365 * 86'400).description(""))
      ->type_name("N");
  serve
      .add_option("--checkpoint-records", options.checkpointRecords,
                  "How many changes of the catalog lie between its checkpoints")
      ->check(CLI::Range(1, 1'000'000).description(""))
      ->type_name("N");
}

void addClusterOptions(CLI::App& serve, henge::ClusterOptions& options) {
  const auto addList = [&](const char* name, auto& addresses, const char* purpose) {
    serve.add_option(name, addresses, purpose)->delimiter(',')->type_name("HOST:PORT,...")->default_str("");
  };
  serve.add_option("--listen", options.listen, "Where other nodes connect")->type_name("HOST:PORT");
  serve.add_option("--advertise", options.advertise, "How they reach --listen, if by another address")
      ->type_name("HOST:PORT");
  addList("--join", options.join, "The --listen of any other nodes");
  addList("--zookeeper", options.zookeeper, "Elects among coordinators and overlords, and finds them");
  serve.add_option("--tls-cert", options.tlsCertificate, "This node's certificate, for links between nodes")
      ->type_name("FILE");
  serve.add_option("--tls-key", options.tlsKey, "Its private key")->type_name("FILE");
  serve.add_option("--tls-ca", options.tlsAuthority, "The authority that signs the cluster's certificates")
      ->type_name("FILE");
  serve.add_flag("--allow-plain-cluster", options.allowsPlain, "Let --listen go beyond loopback without TLS");
  serve.add_option("--node-timeout-seconds", options.nodeTimeoutSeconds, "When a silent node counts as lost")
      ->check(CLI::Range(2, 600).description(""))
      ->type_name("N");
}

void addServeCommand(CLI::App& app, henge::ServeOptions& options) {
  auto* serve = app.add_subcommand("serve", "Run a node");
  serve->option_defaults()->always_capture_default();
  serve->add_option("--data-dir", options.dataDir, "This node's own files")->type_name("DIR");
  serve->add_option("--http", options.http, "Where to serve Druid's API")->type_name("HOST:PORT");
  serve->add_option("--memory", options.memoryBytes, "The limit for queries, ingestion and caches")
      ->transform(sizeOfAtLeast("64M"))
      ->type_name("SIZE")
      ->default_str("4G");
  serve->add_option("--roles", options.roles, "What this node does")->delimiter(',')->type_name("ROLE,...");
  addClusterOptions(*serve, options.cluster);
  serve
      ->add_option("--deep-storage", options.deepStorage.location,
                   "The folder, s3://BUCKET/PREFIX or webhdfs://HOST:PORT/PATH that all nodes share; by "
                   "default in --data-dir")
      ->type_name("LOCATION");
  henge::addDeepStorageFlags(*serve, options.deepStorage);
  serve->add_option("--tier", options.tier, "The tier of this node's historical")->type_name("NAME");
  serve
      ->add_option("--capacity", options.capacityBytes,
                   "How much a historical may hold; by default its disk's size")
      ->transform(sizeOfAtLeast("1K"))
      ->type_name("SIZE")
      ->default_str("");
  serve
      ->add_option("--task-slots", options.taskSlots,
                   "How many loads, and compactions, a worker runs at once")
      ->check(CLI::Range(1, 4).description(""))
      ->type_name("N");
  serve->add_option("--max-time-chunks", options.maxTimeChunks, "How many one task may cover")
      ->check(CLI::Range(1, 1'000'000).description(""))
      ->type_name("N");
  serve
      ->add_option("--broker-tiers", options.brokerTiers,
                   "The only tiers that a broker reads; the earlier first")
      ->delimiter(',')
      ->type_name("NAME,...")
      ->default_str("");
  serve->add_option("--memcached", options.memcached, "Where brokers share cached answers")
      ->type_name("HOST:PORT");
  serve
      ->add_option("--max-running-queries", options.maxRunningQueries,
                   "How many a broker runs at once; by default one for each 32M of --memory, from 4 to 32")
      ->check(CLI::Range(1, 256).description(""))
      ->type_name("N")
      ->default_str("");
  serve->add_option("--max-queued-queries", options.maxQueuedQueries, "How many more may wait")
      ->check(CLI::Range(0, 10'000).description(""))
      ->type_name("N");
  serve
      ->add_option("--tranquility", options.tranquility, "A Tranquility config, whose datasources are to run")
      ->type_name("FILE");
  addUpkeepOptions(*serve, options);
  addJdbcOptions(*serve, options.jdbc);
  serve->fallthrough();
  serve->footer(
      "--config FILE.toml takes any of these as keys, such as data-dir = \"/var/lib/henge\". Flags win.");
  serve->callback([&options] { henge::serve(options); });
}

}  // namespace

int main(int count, char** arguments) {
  try {
    // A peer that hangs up is an error from the write, not the end of the server.
    std::ignore = std::signal(SIGPIPE, SIG_IGN);
    CLI::App app("Henge: a real-time OLAP database with Apache Druid's API", "henge");
    app.set_version_flag("--version", HENGE_VERSION);
    app.require_subcommand(1);
    app.set_config("--config", "", "A TOML file of options")->type_name("FILE");
    henge::ServeOptions options;
    addServeCommand(app, options);
    henge::TransferOptions transfer;
    henge::addTransferCommands(app, transfer);
    app.config_formatter(std::make_shared<ServeConfig>(app));
    CLI11_PARSE(app, count, arguments);
    return 0;
  } catch (...) {
    std::cerr << "henge: " << henge::currentError().what() << '\n';
    return 1;
  }
}
