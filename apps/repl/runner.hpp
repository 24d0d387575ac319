// Runs statements from a script, a pipe or a terminal. Each way gives the exit code.
#pragma once

#include "apps/client/interruption.hpp"
#include "apps/repl/language/script.hpp"

namespace henge::repl {

struct Script {
  /// What a message calls it.
  std::string name;
  std::vector<Statement> statements;
};

/// Checks all of the text, so that a slip near its end stops it before anything has run. Throws InvalidInput.
Script readScript(std::string name, std::string text, const Session& session);

class Runner {
 public:
  Runner(const RunningNode& node, Session& session, client::Interruption& interruption)
      : node_(node), session_(session), interruption_(interruption) {}

  // These stop at the first failure, and name its line.
  int run(const Script& script);
  /// Runs each statement as soon as it has come.
  int runPipe();

  /// Goes on after a failure or Ctrl-C.
  int runTerminal(const std::string& historyFile);

 private:
  /// Throws LineError.
  void execute(const std::vector<Statement>& statements);
  [[nodiscard]] int report(const std::string& script, const LineError& error) const;

  const RunningNode& node_;
  Session& session_;
  client::Interruption& interruption_;
};

}  // namespace henge::repl
