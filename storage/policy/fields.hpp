// What the readers of the policy's entries share.
#pragma once

#include <algorithm>

#include <fmt/format.h>

#include "base/json_reader.hpp"

namespace henge {

/// Unlike in Druid's specs, since a misspelt key would make a rule cover more or less than was meant.
inline void refuseOtherKeys(const JsonField& object, std::initializer_list<std::string_view> known) {
  for (const auto& key : object.keys()) {
    if (std::ranges::find(known, key) == known.end()) {
      object[key].reject(fmt::format("is not known; use: {}", fmt::join(known, ", ")));
    }
  }
}

}  // namespace henge
