// `henge load`: its notes go to standard error, and only JSON to standard output.
#pragma once

#include "apps/client/server_options.hpp"
#include "apps/henge/load/options.hpp"

namespace henge {

struct LoadCommand {
  LoadOptions options;
  client::ServerOptions server;
  bool printsCounts = false;
};

/// Gives the exit code.
int runLoadCommand(const LoadCommand& command);

}  // namespace henge
