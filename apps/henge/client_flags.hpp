// The flags of every command that asks a running Henge.
#pragma once

#include <CLI/CLI.hpp>

#include "apps/client/server_options.hpp"

namespace henge {

/// No flag takes the token itself, which would show in a listing of processes.
inline void addCredentialFlags(CLI::App& command, client::ServerOptions& server) {
  command
      .add_option("--token-file", server.tokenFile, "Holds your token; by default HENGE_TOKEN is the token")
      ->type_name("FILE");
  command
      .add_option("--ca-cert", server.authorityFile,
                  "The authority that https:// trusts; by default the system's")
      ->type_name("FILE");
}

/// Sets the URL to its default, which is where `henge serve` listens by its own.
inline void addClientFlags(CLI::App& command, client::ServerOptions& server,
                           const char* purpose = "Any node of the cluster") {
  server.url = "http://127.0.0.1:8888";
  command.add_option("--url", server.url, purpose)->type_name("URL")->capture_default_str();
  addCredentialFlags(command, server);
}

}  // namespace henge
