// Settings from outside the command line: the TOML file of `--config`, and the environment.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace henge {

enum class Arity : std::uint8_t { Switch, One, List };

struct ConfigValue {
  /// As they would be typed after the flag.
  std::vector<std::string> values;
  /// For messages: a variable's name, or a file's line.
  std::string origin;
};

// By the flag's name, without its dashes in front.
using ConfigKeys = std::map<std::string, Arity>;
using ConfigValues = std::map<std::string, ConfigValue>;

/// Throws InvalidInput, naming the line.
ConfigValues readConfigFile(const std::string& path, const ConfigKeys& keys);

/// HENGE_DATA_DIR for data-dir, and so on. An empty variable is not set. Warns of those that look mistyped,
/// and refuses none, since other programs have variables that start alike.
ConfigValues readEnvironment(const ConfigKeys& keys);

}  // namespace henge
