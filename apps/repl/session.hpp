// What statements share: the variables, and how values are printed.
#pragma once

#include "apps/henge/load/options.hpp"
#include "apps/repl/cluster.hpp"
#include "apps/repl/display.hpp"

namespace henge::repl {

struct LoadRequest {
  LoadOptions options;
  /// Its URL is empty unless given.
  client::ServerOptions server;
  /// Not empty if only this was asked for.
  std::string help;
};

/// Takes the arguments of `henge load`. Throws InvalidInput.
using LoadFlagReader = std::function<LoadRequest(std::vector<std::string> words)>;

struct Session {
  /// The last value that was printed.
  static constexpr const char* kLastValue = "_";

  /// To standard output.
  void print(const Json& value, Drawing drawing = drawValue) const;
  /// To standard error.
  static void note(std::string_view line);

  LoadFlagReader readLoadFlags;
  bool printsJson = false;
  std::map<std::string, Json> variables{{kLastValue, Json()}};
  /// Says why a condition was false.
  std::string lastComparison{};
  /// Set once the REPL is to end.
  std::optional<int> exitCode{};
};

struct Context {
  Session& session;
  const Cluster& cluster;
};

using Evaluate = std::function<Json(const Context&)>;

}  // namespace henge::repl
