#include "query/expression/utf16.hpp"

#include <unicode/locid.h>
#include <unicode/unistr.h>
#include <unicode/ustring.h>

namespace henge::expression {

std::size_t utf16Length(std::string_view text) {
  std::int32_t length = 0;
  auto status = U_ZERO_ERROR;
  u_strFromUTF8WithSub(nullptr, 0, &length, text.data(), static_cast<std::int32_t>(text.size()), 0xFFFD,
                       nullptr, &status);
  return length;
}

std::size_t nextCharacter(std::string_view text, std::size_t at) {
  do {
    ++at;
  } while (at < text.size() && U8_IS_TRAIL(text[at]));
  return at;
}

std::u16string toUtf16(std::string_view text) {
  const auto bytes = static_cast<std::int32_t>(text.size());
  std::u16string units(bytes, 0);
  std::int32_t length = 0;
  auto status = U_ZERO_ERROR;
  u_strFromUTF8WithSub(units.data(), bytes, &length, text.data(), bytes, 0xFFFD, nullptr, &status);
  units.resize(length);
  return units;
}

std::string toUtf8(std::u16string_view units) {
  const auto count = static_cast<std::int32_t>(units.size());
  std::string text(3 * units.size(), 0);
  std::int32_t length = 0;
  auto status = U_ZERO_ERROR;
  u_strToUTF8WithSub(text.data(), 3 * count, &length, units.data(), count, '?', nullptr, &status);
  text.resize(length);
  return text;
}

std::string decodeText(std::string_view bytes, const char* encoding) {
  std::string text;
  return icu::UnicodeString(bytes.data(), static_cast<std::int32_t>(bytes.size()), encoding)
      .toUTF8String(text);
}

std::string inLowerCase(std::string_view text) {
  std::string result;
  return icu::UnicodeString::fromUTF8(text).toLower(icu::Locale::getRoot()).toUTF8String(result);
}

std::string inUpperCase(std::string_view text) {
  std::string result;
  return icu::UnicodeString::fromUTF8(text).toUpper(icu::Locale::getRoot()).toUTF8String(result);
}

std::string reversedText(std::string_view text) {
  std::string result;
  return icu::UnicodeString::fromUTF8(text).reverse().toUTF8String(result);
}

}  // namespace henge::expression
