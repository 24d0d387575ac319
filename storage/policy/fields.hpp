// What the readers of the policy's entries share.
#pragma once

#include <algorithm>

#include <fmt/format.h>

#include "storage/policy/rights.hpp"

namespace henge {

/// Unlike in Druid's specs, since a misspelt key would make a rule cover more or less than was meant.
inline void refuseOtherKeys(const JsonField& object, std::initializer_list<std::string_view> known) {
  for (const auto& key : object.keys()) {
    if (std::ranges::find(known, key) == known.end()) {
      object[key].reject(fmt::format("is not known; use: {}", fmt::join(known, ", ")));
    }
  }
}

/// It could be meant as all, or as none.
inline void refuseEmptyList(const JsonField& field) {
  if (field.present() && field.items().empty()) {
    field.reject("must not be empty");
  }
}

/// Null if the field is absent, which any name meets.
inline std::optional<NamePatterns> readCondition(const JsonField& field) {
  refuseEmptyList(field);
  return field.present() ? std::optional(NamePatterns::read(field)) : std::nullopt;
}

inline bool meets(const std::optional<NamePatterns>& condition, std::string_view name) {
  return !condition || condition->matches(name);
}

}  // namespace henge
