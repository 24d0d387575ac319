#include "base/text.hpp"

#include <algorithm>
#include <cctype>

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <fmt/format.h>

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

std::string counted(std::uint64_t count, std::string_view thing) {
  return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

std::string toBase64(std::string_view bytes) {
  namespace coding = boost::archive::iterators;
  using Encoder = coding::base64_from_binary<coding::transform_width<const char*, 6, 8>>;
  std::string text(Encoder(bytes.begin()), Encoder(bytes.end()));
  text.resize((text.size() + 3) / 4 * 4, '=');
  return text;
}

std::optional<std::string> fromBase64(std::string_view text) {
  namespace coding = boost::archive::iterators;
  using Decoder = coding::transform_width<coding::binary_from_base64<const char*>, 8, 6>;
  text = text.substr(0, text.find_last_not_of('=') + 1);
  if (text.size() % 4 == 1 || text.find('=') != std::string_view::npos) {
    return std::nullopt;
  }
  try {
    return std::string(Decoder(text.begin()), Decoder(text.end()));
  } catch (const coding::dataflow_exception&) {
    return std::nullopt;
  }
}

}  // namespace henge
