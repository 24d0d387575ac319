// What a proposed spec had to guess.
#pragma once

#include <string>
#include <vector>

namespace henge {

struct Ambiguity {
  /// The setting to check, such as "timestampSpec.format".
  std::string setting;
  std::string message;
  /// Other values that it could have.
  std::vector<std::string> alternatives{};
};

using Ambiguities = std::vector<Ambiguity>;

}  // namespace henge
