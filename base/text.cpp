#include "base/text.hpp"

#include <algorithm>
#include <cctype>

#include <boost/locale/encoding_utf.hpp>

namespace henge {

std::string lowerCase(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return lower;
}

std::string_view trim(std::string_view text) {
  const auto isSpace = [](char letter) {
    return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n';
  };
  while (!text.empty() && isSpace(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && isSpace(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

std::string excerpt(std::string_view text, std::size_t maxBytes) {
  const auto kept = text.substr(0, maxBytes);
  return boost::locale::conv::utf_to_utf<char>(kept.begin(), kept.end()) +
         (text.size() > maxBytes ? "..." : "");
}

std::string_view withoutByteOrderMark(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

}  // namespace henge
