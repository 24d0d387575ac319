// The ways in which values can be ordered.
#pragma once

#include <compare>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "base/value.hpp"

namespace henge {

/// Travels by number: add orderings at the end.
enum class Ordering : std::uint8_t {
  Natural,        ///< Numbers by value with NaN last, text by its UTF-8 bytes.
  Lexicographic,  ///< Numbers too as text.
  Numeric,        ///< Text by the number that it holds, after text that holds none.
  Alphanumeric,   ///< Runs of digits by value, the rest without regard to case.
  Strlen,
  FiniteLast,  ///< The infinities, then NaN, then all other numbers.
  Version,     ///< As Maven orders releases: 1.9, 1.10-rc1, 1.10.
};

/// Holds every long and every double exactly, so that the two can be compared.
using ExactNumber = long double;
static_assert(std::numeric_limits<ExactNumber>::digits >= 64);

/// Null for null, NaN, and text that holds no number.
std::optional<ExactNumber> exactNumber(const Value& value);

std::weak_ordering compareText(std::string_view left, std::string_view right, Ordering ordering);

}  // namespace henge
