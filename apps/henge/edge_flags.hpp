// The flags that protect the HTTP port.
#pragma once

#include <CLI/CLI.hpp>

#include "apps/henge/number_flag.hpp"
#include "apps/http/edge/options.hpp"

namespace henge {

inline void addEdgeFlags(CLI::App& command, http::EdgeOptions& options) {
  command
      .add_option("--https-cert", options.certificateFile, "Serve HTTPS, with this certificate and its chain")
      ->type_name("FILE");
  command.add_option("--https-key", options.keyFile, "Its private key")->type_name("FILE");
  command.add_flag("--allow-open-http", options.allowsOpen, "Let --http go beyond loopback without tokens");
  addNumberFlag(command, "--max-connections", options.maxConnections,
                "How many --http keeps open; by default 1024, or half of `ulimit -n` if that is less", 1,
                1'000'000)
      ->default_str("");
  addNumberFlag(command, "--slow-client-seconds", options.slowClientSeconds,
                "When a client that stalls in its request or its answer is cut off", 1, 86'400);
}

}  // namespace henge
