// The command line.
#include <csignal>
#include <iostream>

#include <CLI/CLI.hpp>

#include "apps/henge/serve.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

/// jemalloc keeps large blocks for reuse instead of unmapping them at once. Faulting a query's arrays in
/// afresh would cost more than filling them.
extern "C" const char* malloc_conf;  // NOLINT(readability-identifier-naming)
const char* malloc_conf =
    "oversize_threshold:0,background_thread:true";  // NOLINT(readability-identifier-naming)

namespace {

/// Turns a size such as 4G into bytes. Left to itself, CLI11 reads -1 as the largest size there is.
CLI::Validator sizeOfAtLeast(const std::string& least) {
  return {[least](std::string& text) -> std::string {
            const CLI::AsSizeValue toBytes(false);
            auto leastBytes = least;
            std::ignore = toBytes(leastBytes);
            const bool negative = text.find('-') != std::string::npos;
            if (!negative && !toBytes(text).empty()) {
              return "takes a size such as 512M or 4G";
            }
            return negative || std::stoull(text) < std::stoull(leastBytes) ? "the least is " + least : "";
          },
          ""};
}

/// The keys of a config file are the options of `serve`.
class ServeConfig final : public CLI::ConfigTOML {
 public:
  std::vector<CLI::ConfigItem> from_config(std::istream& file) const override {
    const std::string text(std::istreambuf_iterator<char>(file), {});
    std::istringstream unmarked{std::string(henge::withoutByteOrderMark(text))};
    auto items = CLI::ConfigTOML::from_config(unmarked);
    for (auto& item : items) {
      item.parents.insert(item.parents.begin(), "serve");
    }
    return items;
  }
};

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
  serve->add_option("--listen", options.listen, "Where other nodes can join")->type_name("HOST:PORT");
  serve->add_option("--join", options.join, "The coordinator's --listen")
      ->delimiter(',')
      ->type_name("HOST:PORT,...")
      ->default_str("");
  serve
      ->add_option("--deep-storage", options.deepStorage,
                   "The folder that all nodes share; by default in --data-dir")
      ->type_name("DIR");
  serve->add_option("--tier", options.tier, "A label for this node")->type_name("NAME");
  serve
      ->add_option("--capacity", options.capacityBytes,
                   "How much a historical may hold; by default its disk's size")
      ->transform(sizeOfAtLeast("1K"))
      ->type_name("SIZE")
      ->default_str("");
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
    app.config_formatter(std::make_shared<ServeConfig>());
    app.allow_config_extras(CLI::config_extras_mode::error);
    henge::ServeOptions options;
    addServeCommand(app, options);
    CLI11_PARSE(app, count, arguments);
    return 0;
  } catch (...) {
    std::cerr << "henge: " << henge::currentError().what() << '\n';
    return 1;
  }
}
