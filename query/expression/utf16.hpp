// Text as Java holds it, which is what Druid's lengths and indexes count.
#pragma once

#include <string>
#include <string_view>

namespace henge::expression {

std::size_t utf16Length(std::string_view text);

/// Where the character after the one at that byte starts. From the end, one past it.
std::size_t nextCharacter(std::string_view text, std::size_t at);

/// A malformed byte becomes U+FFFD.
std::u16string toUtf16(std::string_view text);
/// Half of a surrogate pair becomes a question mark, as Java writes it.
std::string toUtf8(std::u16string_view units);
/// `encoding` is one of ICU's names. Bytes that it lacks become U+FFFD.
std::string decodeText(std::string_view bytes, const char* encoding);

// By Unicode's rules for no language in particular, under which ß becomes SS.
std::string inLowerCase(std::string_view text);
std::string inUpperCase(std::string_view text);

std::string reversedText(std::string_view text);

}  // namespace henge::expression
