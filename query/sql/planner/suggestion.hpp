// Finds what a mistyped name was meant to be.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace henge::sql::planner {

std::optional<std::string_view> nearestName(std::string_view name, std::span<const std::string_view> known);

/// "; did you mean 'x'?", or empty if none of `known` is near.
std::string suggestionFor(std::string_view name, std::span<const std::string_view> known);

}  // namespace henge::sql::planner
