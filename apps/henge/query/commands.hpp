// `henge sql` and `henge query`: one request, whose rows go to standard output as they come.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "apps/client/row_printer.hpp"
#include "apps/client/server_options.hpp"

namespace henge {

/// As typed on the command line.
struct QueryCommandOptions {
  client::ServerOptions server;
  std::optional<std::string> statement;
  /// "-" is standard input.
  std::string file = "-";
  /// By default a table on a terminal, and JSON lines elsewhere.
  std::optional<client::RowFormat> format;
  /// The items of a native answer as they are, in place of rows.
  bool keepsShape = false;
  std::optional<double> timeoutSeconds;
  std::string timeZone;
  /// Each is KEY=VALUE.
  std::vector<std::string> context;
  std::vector<std::string> parameters;
};

// These give the exit code, which is not zero if the reader went away. All other failures are thrown.
int runSqlCommand(const QueryCommandOptions& options);
int runQueryCommand(const QueryCommandOptions& options);

}  // namespace henge
