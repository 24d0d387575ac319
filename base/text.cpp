#include "base/text.hpp"

#include <algorithm>
#include <cctype>

#include <boost/beast/core/detail/base64.hpp>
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

std::string toBase64(std::string_view bytes) {
  namespace base64 = boost::beast::detail::base64;
  std::string text(base64::encoded_size(bytes.size()), '=');
  base64::encode(text.data(), bytes.data(), bytes.size());
  return text;
}

std::optional<std::string> fromBase64(std::string_view text) {
  std::string bytes(text.size(), '\0');
  const auto [written, read] = boost::beast::detail::base64::decode(bytes.data(), text.data(), text.size());
  bytes.resize(written);
  return text.find_first_not_of('=', read) == std::string_view::npos ? std::optional(bytes) : std::nullopt;
}

}  // namespace henge
