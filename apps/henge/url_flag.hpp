// The flag of every command that asks a running Henge.
#pragma once

#include <CLI/CLI.hpp>

namespace henge {

/// Sets `url` to its default, which is where `henge serve` listens by its own.
inline void addUrlFlag(CLI::App& command, std::string& url, const char* purpose = "Any node of the cluster") {
  url = "http://127.0.0.1:8888";
  command.add_option("--url", url, purpose)->type_name("URL")->capture_default_str();
}

}  // namespace henge
