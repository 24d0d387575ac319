// Lays JSON out for a person to read or edit.
#pragma once

#include "apps/client/exact_json.hpp"

namespace henge::client {

/// A list or an object that fits on its line stays there.
std::string indentedJson(const ExactJson& value);

}  // namespace henge::client
