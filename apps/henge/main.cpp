// The command line. A command adds itself from its own header, and fails by throwing Error, or
// CLI::RuntimeError for an exit code and no message.
#include <csignal>
#include <iostream>

#include <CLI/CLI.hpp>

#include "apps/client/exit_code.hpp"
#include "apps/client/terminal.hpp"
#include "apps/henge/help_formatter.hpp"
#include "apps/henge/load/flags.hpp"
#include "apps/henge/query/flags.hpp"
#include "apps/henge/repl_flags.hpp"
#include "apps/henge/serve_flags.hpp"
#include "apps/henge/settings.hpp"
#include "apps/henge/transfer/flags.hpp"
#include "apps/henge/usage_error.hpp"

namespace henge {
namespace {

constexpr const char* kFooter = R"(Examples:
  henge serve
  henge load events.csv --datasource events
  henge sql "SELECT COUNT(*) FROM events"
  henge repl
  henge sql --help

Exit codes: 0 done, 1 failed, 2 bad input, 3 out of reach, 4 timed out,
5 loaded but for bad rows, 6 not allowed, 130 interrupted)";

void addCommands(CLI::App& app) {
  addServeCommand(app);
  addLoadCommand(app);
  addSqlCommand(app);
  addQueryCommand(app);
  addReplCommand(app);
  addTransferCommands(app);
}

/// The last one first, as CLI11 takes them. `help COMMAND` stands for `COMMAND --help`.
std::vector<std::string> wordsOf(std::span<char*> arguments) {
  std::vector<std::string> words(arguments.rbegin(), arguments.rend());
  if (!words.empty() && words.back() == "help") {
    words.pop_back();
    words.insert(words.begin(), "--help");
  }
  for (auto& word : words) {
    // No flag has a line break in its name, so this is SQL that starts with a comment.
    if (word.starts_with("--") && word.find('\n') < word.find('=')) {
      word.insert(0, " ");
    }
  }
  return words;
}

int report(std::string_view message, int exitCode) {
  std::cerr << "henge: " + client::printableLines(message) + "\n";
  return exitCode;
}

int run(std::span<char*> arguments) {
  CLI::App app("Henge: a real-time OLAP database with Apache Druid's API", "henge");
  app.set_version_flag("--version", HENGE_VERSION);
  app.formatter(std::make_shared<HelpFormatter>());
  app.require_subcommand(1);
  addCommands(app);
  app.footer(kFooter);
  OuterSettings settings(app);
  if (arguments.empty()) {
    std::cout << app.help();
    return client::kExitUsage;
  }
  try {
    app.parse(wordsOf(arguments));
    return 0;
  } catch (const CLI::RuntimeError& exit) {
    return exit.get_exit_code();
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    return report(settings.withOrigins(usageError(app, error)), client::kExitUsage);
  } catch (const Error& error) {
    return report(settings.withOrigins(error.what()), client::exitCodeOf(error));
  }
}

}  // namespace
}  // namespace henge

int main(int count, char** arguments) {
  try {
    // A peer that hangs up is an error from the write, not the end of the server.
    std::ignore = std::signal(SIGPIPE, SIG_IGN);
    const int exitCode = henge::run({arguments + 1, arguments + count});
    if (!std::cout.flush() && errno != EPIPE && exitCode == 0) {
      return henge::report("Cannot write to standard output", henge::client::kExitFailure);
    }
    return exitCode;
  } catch (...) {
    return henge::report(henge::currentError().what(), henge::client::kExitFailure);
  }
}
