#include "apps/client/user_text.hpp"

#include <algorithm>
#include <cstdio>
#include <memory>

#include <boost/algorithm/string/replace.hpp>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace henge::client {
namespace {

/// That of a request's body.
constexpr std::size_t kMaxUserTextBytes = 64 * kMiB;

std::string bytesOfUserFile(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> opened(
      path == "-" ? nullptr : std::fopen(path.c_str(), "rb"), std::fclose);
  auto* file = path == "-" ? stdin : opened.get();
  std::string bytes;
  std::string piece(64 * kKiB, '\0');
  while (file != nullptr && std::feof(file) == 0 && std::ferror(file) == 0) {
    bytes.append(piece, 0, std::fread(piece.data(), 1, piece.size(), file));
    if (bytes.size() > kMaxUserTextBytes) {
      fail(ErrorKind::InvalidInput, "Cannot read {}: it has more than {} MiB", shownPath(path),
           kMaxUserTextBytes / kMiB);
    }
  }
  if (file == nullptr || std::ferror(file) != 0) {
    const auto cause = std::generic_category().message(errno);
    fail(ErrorKind::InvalidInput, "Cannot read {}: {}", shownPath(path), cause);
  }
  return bytes;
}

std::string decodedByItsMark(std::string bytes) {
  const auto size = static_cast<std::int32_t>(bytes.size());
  auto status = U_ZERO_ERROR;
  const auto* encoding = ucnv_detectUnicodeSignature(bytes.data(), size, nullptr, &status);
  if (encoding == nullptr || std::string_view(encoding) == "UTF-8") {
    return bytes;
  }
  std::string text;
  return icu::UnicodeString(bytes.data(), size, encoding).toUTF8String(text);
}

}  // namespace

std::string readUserText(const std::string& path) {
  std::string text(withoutByteOrderMark(decodedByItsMark(bytesOfUserFile(path))));
  boost::replace_all(text, "\r\n", "\n");
  std::ranges::replace(text, '\r', '\n');
  const auto valid = excerpt(text, std::min(text.size(), text.find('\0')));
  if (valid != text) {
    const auto line = 1 + std::count(text.begin(), std::ranges::mismatch(text, valid).in1, '\n');
    fail(ErrorKind::InvalidInput, "Line {} of {} is not UTF-8 text; save it as UTF-8", line, shownPath(path));
  }
  return text;
}

std::string shownPath(const std::string& path) {
  return path == "-" ? "standard input" : "[" + path + "]";
}

}  // namespace henge::client
