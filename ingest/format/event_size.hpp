// Parsed, a value of two bytes takes dozens, so the limit on an event's bytes does not bound its memory.
#pragma once

#include <string>

#include <fmt/format.h>

namespace henge {

/// Cells, members and the items of lists, whether or not anything reads them.
inline constexpr std::size_t kMaxEventValues = 1'000'000;

inline std::string describeTooManyValues(std::string_view holder) {
  return fmt::format("{} has more than the limit of {} values", holder, kMaxEventValues);
}

}  // namespace henge
