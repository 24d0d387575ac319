// `henge repl`: a node that takes statements. It has every role, or joins a cluster with none.
#pragma once

#include "apps/henge/serve.hpp"
#include "apps/repl/session.hpp"

namespace henge::repl {

/// As typed on the command line.
struct ReplOptions {
  /// An empty data folder stands for a temporary one, and an empty HTTP address for none.
  ServeOptions node;
  std::vector<std::string> commands;
  std::string script;
  bool printsJson = false;
  /// Each is NAME=VALUE.
  std::vector<std::string> variables;
  std::optional<std::string> historyFile;
  bool showsLog = false;
  LoadFlagReader readLoadFlags;
};

/// Gives the exit code. Throws if it cannot begin.
int runRepl(const ReplOptions& options);

}  // namespace henge::repl
