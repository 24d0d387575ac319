#include "query/sql/planner/suggestion.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include <fmt/core.h>

#include "base/text.hpp"

namespace henge::sql::planner {
namespace {

constexpr std::size_t kMostEdits = 4;
constexpr std::size_t kLongestCompared = 100;

/// Swapping two neighbours is one edit.
std::size_t editsBetween(std::string_view from, std::string_view to) {
  std::vector<std::vector<std::size_t>> edits(from.size() + 1, std::vector<std::size_t>(to.size() + 1));
  std::iota(edits[0].begin(), edits[0].end(), 0);
  for (std::size_t row = 1; row <= from.size(); ++row) {
    edits[row][0] = row;
    for (std::size_t at = 1; at <= to.size(); ++at) {
      auto& least = edits[row][at];
      least = std::min({edits[row - 1][at] + 1, edits[row][at - 1] + 1,
                        edits[row - 1][at - 1] + (from[row - 1] == to[at - 1] ? 0 : 1)});
      if (row > 1 && at > 1 && from[row - 1] == to[at - 2] && from[row - 2] == to[at - 1]) {
        least = std::min(least, edits[row - 2][at - 2] + 1);
      }
    }
  }
  return edits.back().back();
}

}  // namespace

std::optional<std::string_view> nearestName(std::string_view name, std::span<const std::string_view> known) {
  const auto wanted = lowerCase(name.substr(0, kLongestCompared));
  const auto tolerated = std::min(kMostEdits, (wanted.size() + 1) / 3);
  std::optional<std::pair<std::size_t, std::string_view>> nearest;
  for (const auto candidate : known) {
    const auto lowered = lowerCase(candidate.substr(0, kLongestCompared));
    const auto edits = editsBetween(wanted, lowered);
    const bool isPart = wanted.size() > 2 && (lowered.starts_with(wanted) || lowered.ends_with(wanted));
    if ((edits <= tolerated || isPart) && (!nearest || edits < nearest->first)) {
      nearest = {edits, candidate};
    }
  }
  return nearest ? std::optional(nearest->second) : std::nullopt;
}

std::string suggestionFor(std::string_view name, std::span<const std::string_view> known) {
  const auto nearest = nearestName(name, known);
  return nearest ? fmt::format("; did you mean '{}'?", excerpt(*nearest)) : "";
}

}  // namespace henge::sql::planner
