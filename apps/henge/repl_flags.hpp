// The command line of `henge repl`.
#pragma once

#include "apps/henge/help_formatter.hpp"
#include "apps/henge/load/flags.hpp"
#include "apps/henge/serve_flags.hpp"
#include "apps/henge/usage_error.hpp"
#include "apps/repl/repl.hpp"

namespace henge {

/// For the REPL's `load`.
inline repl::LoadRequest readLoadFlags(const client::ServerOptions& usual, std::vector<std::string> words) {
  repl::LoadRequest request;
  request.server = usual;
  CLI::App app("", "henge");
  app.formatter(std::make_shared<HelpFormatter>());
  auto& command = *app.add_subcommand("load", "Load CSV, TSV, JSON or Avro files, with no spec needed");
  addLoadFlags(command, request.options);
  command
      .add_option("--url", request.server.url, "A node to upload to; by default one that has deep storage")
      ->type_name("URL");
  addCredentialFlags(command, request.server);
  words.insert(words.begin(), "load");
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::Success&) {
    request.help = command.help();
  } catch (const CLI::ParseError& error) {
    throw Error(ErrorKind::InvalidInput, usageError(app, error));
  }
  return request;
}

/// A config or an environment that names a cluster was written for a server, which has that folder and those
/// ports. So a REPL that joins takes only what was typed, and how to reach the others.
inline void leaveToServer(const CLI::App& command, ServeOptions& node) {
  const auto clearUnlessTyped = [&](const char* flag, auto& setting) {
    if (command.count(flag) == 0) {
      setting = {};
    }
  };
  auto& cluster = node.cluster;
  clearUnlessTyped("--data-dir", node.dataDir);
  clearUnlessTyped("--roles", node.roles);
  clearUnlessTyped("--tranquility", node.tranquility);
  clearUnlessTyped("--advertise", cluster.advertise);
  if (command.count("--http") == 0) {
    node.http = node.roles.empty() ? "" : "127.0.0.1:0";
    clearUnlessTyped("--https-cert", node.edge.certificateFile);
    clearUnlessTyped("--https-key", node.edge.keyFile);
    clearUnlessTyped("--max-connections", node.edge.maxConnections);
  }
  if (command.count("--listen") == 0 && !cluster.listen.empty()) {
    cluster.listen = cluster.listen.substr(0, cluster.listen.rfind(':')) + ":0";
  }
  if (!cluster.join.empty() && node.roles.empty()) {
    clearUnlessTyped("--zookeeper", cluster.zookeeper);
    if (cluster.zookeeper.empty()) {
      clearUnlessTyped("--deep-storage", node.deepStorage);
    }
  }
}

inline void addReplFlags(CLI::App& command, repl::ReplOptions& options) {
  auto* script =
      command.add_option("script", options.script, "A file of statements; by default standard input")
          ->type_name("SCRIPT");
  command.add_option("-c,--command", options.commands, "Statements to run; each -c is a line")
      ->type_name("TEXT")
      ->allow_extra_args(false)
      ->excludes(script);
  const auto setFormat = [&options](const std::string& name) { options.printsJson = name == "json"; };
  command
      .add_option_function<std::string>("--format", setFormat, "table, or json for one line of JSON a value")
      ->type_name("NAME")
      ->transform(CLI::IsMember({"table", "json"}, CLI::ignore_case).description(""));
  command.add_flag("--json", options.printsJson, "The same as --format json");
  command.add_option("--set", options.variables, "A variable for the statements")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  command
      .add_option("--history", options.historyFile,
                  "Where typed statements are kept; by default ~/.henge_history")
      ->type_name("FILE");
  command.add_flag("--log", options.showsLog, "Show the node's whole log, and not only its errors");
}

inline void addReplCommand(CLI::App& app) {
  const auto options = std::make_shared<repl::ReplOptions>();
  options->node.dataDir = "";
  options->node.http = "127.0.0.1:0";
  const auto uploads = std::make_shared<client::ServerOptions>();
  options->readLoadFlags = [uploads](std::vector<std::string> words) {
    return readLoadFlags(*uploads, std::move(words));
  };
  auto& command = *app.add_subcommand("repl", "Work with the actors, by hand or by script");
  addReplFlags(command, *options);
  command.option_defaults()->group("For uploads to other nodes");
  addCredentialFlags(command, *uploads);
  command.option_defaults()->group("The node, as for serve");
  addNodeFlags(command, options->node);
  command.option_defaults()->group("Options");
  for (const auto* flag : {"--roles", "--join", "--zookeeper", "--broker-tiers"}) {
    // Else a list would take the script's name too.
    command.get_option(flag)->allow_extra_args(false);
  }
  command.footer(R"(Alone it runs every role, in a temporary folder unless --data-dir is given. With
--join it is a node of that cluster, and has no roles unless --roles is given.

Examples:
  henge repl
  henge repl --data-dir events -c "load events.csv -d events" -c "segments events"
  henge repl --join 127.0.0.1:9000 --json -c actors
  henge repl --config /etc/henge/henge.toml --join 10.0.0.5:9000 nightly.henge)");
  command.callback([options, &command] {
    auto& cluster = options->node.cluster;
    if (!cluster.join.empty() || !cluster.zookeeper.empty()) {
      leaveToServer(command, options->node);
    }
    throw CLI::RuntimeError(repl::runRepl(*options));
  });
}

}  // namespace henge
