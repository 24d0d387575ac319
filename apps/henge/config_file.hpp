// The TOML file of `--config`, whose keys are the flags of `henge serve`.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <map>
#include <string>
#include <vector>

namespace henge {

enum class Arity : std::uint8_t { Switch, One, List };

/// By the flag's name, without its dashes in front.
using ConfigKeys = std::map<std::string, Arity>;
using ConfigValues = std::map<std::string, std::vector<std::string>>;

/// Gives the values as they would be typed after their flags. Throws InvalidInput, naming the line.
ConfigValues readConfigFile(std::istream& file, const ConfigKeys& keys);

}  // namespace henge
