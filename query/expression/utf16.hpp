// Text as Java holds it, which is what Druid's lengths and indexes count.
#pragma once

#include <string>
#include <string_view>

namespace henge::expression {

std::size_t utf16Length(std::string_view text);

/// A malformed byte becomes U+FFFD.
std::u16string toUtf16(std::string_view text);
/// Half of a surrogate pair becomes a question mark, as Java writes it.
std::string toUtf8(std::u16string_view units);

}  // namespace henge::expression
