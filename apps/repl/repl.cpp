#include "apps/repl/repl.hpp"

#include <clocale>
#include <cstdlib>

#include <fmt/format.h>
#include <unistd.h>

#include "apps/client/terminal.hpp"
#include "apps/client/user_text.hpp"
#include "apps/http/node_ports.hpp"
#include "apps/repl/forms/leaves.hpp"
#include "apps/repl/language/scanner.hpp"
#include "apps/repl/runner.hpp"
#include "base/log.hpp"
#include "storage/remote/transfer.hpp"

namespace henge::repl {
namespace {

constexpr Millis kStartPause = 10ms;
/// For the nodes that others know of, and for a node's own segments. The REPL begins without them after it.
constexpr Millis kSettlePatience = 5s;

class TemporaryDataFolder {
 public:
  TemporaryDataFolder() : path_(std::filesystem::temp_directory_path() / "henge-repl-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) {
      fail(ErrorKind::Unavailable, "Cannot make a temporary folder: {}; give --data-dir",
           std::generic_category().message(errno));
    }
  }
  TemporaryDataFolder(const TemporaryDataFolder&) = delete;
  TemporaryDataFolder& operator=(const TemporaryDataFolder&) = delete;

  ~TemporaryDataFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

Session sessionOf(const ReplOptions& options) {
  Session session{options.readLoadFlags, options.printsJson};
  for (const auto& setting : options.variables) {
    const auto name = setting.substr(0, setting.find('='));
    if (name.empty() || name == setting || !std::ranges::all_of(name, isNameLetter)) {
      fail(ErrorKind::InvalidInput, "--set takes NAME=VALUE, with a name of letters, digits and underscores");
    }
    session.variables[name] = jsonOfStatus({{name, setting.substr(name.size() + 1)}})[name];
  }
  return session;
}

/// Null for a terminal or a pipe, whose statements come as they will.
std::optional<Script> scriptOf(const ReplOptions& options, const Session& session) {
  if (!options.commands.empty()) {
    return readScript("-c", fmt::format("{}", fmt::join(options.commands, "\n;")), session);
  }
  if (!options.script.empty() && options.script != "-") {
    return readScript(options.script, client::readUserText(options.script), session);
  }
  if (std::error_code unknown; std::filesystem::is_regular_file("/dev/stdin", unknown)) {
    return readScript("standard input", client::readUserText("-"), session);
  }
  return std::nullopt;
}

void awaitBriefly(const Cluster& cluster, const std::function<bool(const Cluster&)>& holds) {
  std::ignore = attempt([&] { cluster.awaitCondition(kSettlePatience, "", holds); });
}

/// Fails once every address has been tried in vain, rather than dial on as a server does.
void awaitContact(const ClusterOptions& options, const RunningNode& node, const Cluster& cluster) {
  const auto awaitAny = [&](const Cluster& limited) {
    for (; limited.directory().nodes.size() <= 1; limited.pause(kStartPause)) {
      std::vector<std::string> problems;
      for (const auto& [name, figure] : limited.ask(node.info().member, GetStatus{})) {
        if (name.find(':') != std::string::npos) {
          problems.push_back(fmt::format("the node at {}: {}", name, figure));
        }
      }
      if (!options.join.empty() &&
          problems.size() >= std::set(options.join.begin(), options.join.end()).size()) {
        fail(ErrorKind::Unavailable, "Cannot join {}", fmt::join(problems, "; nor "));
      }
    }
  };
  cluster.within(
      std::chrono::seconds(options.nodeTimeoutSeconds),
      [] { return "No node of the cluster has answered; --log shows why"; }, awaitAny);
  awaitBriefly(cluster, [&](const Cluster& limited) {
    return jsonOfStatus(limited.ask(node.info().member, GetStatus{}))["nodesSought"].text == "0";
  });
}

bool isReady(const Cluster& cluster) {
  const auto broker = cluster.directory().find(&NodeInfo::broker);
  return cluster.await(cluster.begin(broker, CheckReady{}, kSettlePatience)).ok();
}

bool joins(const ServeOptions& options) {
  return !options.cluster.join.empty() || (!options.cluster.zookeeper.empty() && options.roles.empty());
}

void greet(const ReplOptions& options, const RunningNode& node, const Cluster& cluster) {
  const auto& facts = node.info().facts;
  if (joins(options.node)) {
    const auto others = cluster.directory().nodes.size() - 1;
    Session::note(fmt::format("Henge " HENGE_VERSION ", joined to {}.", counted(others, "node")));
  } else {
    Session::note(fmt::format("Henge " HENGE_VERSION ", in this process and at {}.", http::urlOf(facts)));
    Session::note(options.node.dataDir.empty() ? "Its data is deleted when you leave; --data-dir keeps it."
                                               : fmt::format("Its data is in [{}].", options.node.dataDir));
  }
  Session::note("Try `help`, `actors`, `load FILE -d NAME` or `SELECT 1;`. Ctrl-D leaves.");
}

std::string historyFileOf(const ReplOptions& options) {
  const auto home = environmentValue("HOME");
  return options.historyFile.value_or(home ? *home + "/.henge_history" : "");
}

}  // namespace

int runRepl(const ReplOptions& options) {
  auto session = sessionOf(options);
  const auto script = scriptOf(options, session);
  const bool isInteractive = !script && client::isTerminal(STDIN_FILENO);
  if (isInteractive) {
    // All text is UTF-8, whatever the user's locale says, and libedit goes by this.
    std::ignore = std::setlocale(LC_CTYPE, "C.UTF-8");  // NOLINT(concurrency-mt-unsafe): no thread runs yet.
  }
  log::setLevel(options.showsLog ? log::Level::Info : log::Level::Error);
  using enum client::Interruption::Repeat;
  client::Interruption interruption(isInteractive ? IsIgnored : EndsProcess);
  std::optional<TemporaryDataFolder> folder;
  auto settings = options.node;
  if (settings.dataDir.empty()) {
    settings.dataDir = folder.emplace().path();
  }
  const RunningNode node(settings);
  const Cluster cluster(node, interruption.token());
  if (joins(settings)) {
    awaitContact(settings.cluster, node, cluster);
  }
  if (node.info().broker) {
    awaitBriefly(cluster, isReady);
  }
  Runner runner(node, session, interruption);
  if (!isInteractive) {
    return script ? runner.run(*script) : runner.runPipe();
  }
  greet(options, node, cluster);
  return runner.runTerminal(historyFileOf(options));
}

}  // namespace henge::repl
