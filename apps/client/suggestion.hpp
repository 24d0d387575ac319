// Finds what a mistyped name was meant to be.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "query/sql/planner/suggestion.hpp"

namespace henge::client {

/// Ignores letter case. Null if none is near.
inline std::optional<std::string> nearestOf(std::string_view typed, const std::vector<std::string>& known) {
  const std::vector<std::string_view> names(known.begin(), known.end());
  return std::optional<std::string>(sql::planner::nearestName(typed, names));
}

}  // namespace henge::client
