// Tranquility reads every config as YAML, also one that looks like JSON. So its texts may span lines.
#pragma once

#include <string>

#include "base/bytes.hpp"

namespace henge {

/// Of the text, and of what its aliases make of it.
inline constexpr std::size_t kMaxYamlBytes = 16 * kMiB;

/// The text must hold one map. Throws InvalidInput, naming the line.
std::string yamlToJson(const std::string& text);

}  // namespace henge
