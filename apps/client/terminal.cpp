#include "apps/client/terminal.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>
#include <unistd.h>

namespace henge::client {
namespace {

struct Character {
  /// Negative if the bytes are not UTF-8.
  UChar32 code;
  std::string_view bytes;
};

Character takeCharacter(std::string_view& text) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  std::size_t length = 0;
  UChar32 code = 0;
  U8_NEXT(bytes, length, text.size(), code);  // NOLINT(bugprone-*)
  const Character taken{code, text.substr(0, length)};
  text.remove_prefix(length);
  return taken;
}

bool actsOnTerminal(UChar32 code) {
  constexpr auto kControls = U_GC_CC_MASK | U_GC_ZL_MASK | U_GC_ZP_MASK;
  const bool isPlainAscii = code >= ' ' && code <= '~';
  return !isPlainAscii && (code < 0 || (U_GET_GC_MASK(code) & kControls) != 0 ||
                           u_hasBinaryProperty(code, UCHAR_BIDI_CONTROL) != 0);
}

std::string escapeOf(const Character& character) {
  if (const auto at = std::string_view("\t\n\r").find(character.bytes); at != std::string_view::npos) {
    return {'\\', std::string_view("tnr")[at]};
  }
  if (character.code >= 0x80) {
    return fmt::format("\\u{:04x}", character.code);
  }
  std::string escape;
  for (const unsigned char byte : character.bytes) {
    escape += fmt::format("\\x{:02x}", byte);
  }
  return escape;
}

std::string jsonEscapeOf(const Character& character) {
  constexpr UChar32 kReplacement = 0xFFFD;
  return fmt::format("\\u{:04x}", character.code < 0 ? kReplacement : character.code);
}

std::string escapedExcept(std::string_view kept, std::string_view text,
                          std::string (*escape)(const Character&)) {
  std::string shown;
  while (!text.empty()) {
    const auto character = takeCharacter(text);
    if (actsOnTerminal(character.code) && kept.find(character.bytes.front()) == std::string_view::npos) {
      shown += escape(character);
    } else {
      shown += character.bytes;
    }
  }
  return shown;
}

/// By the rules of wcwidth, which would need the process to have a UTF-8 locale.
std::size_t columnsOf(UChar32 code) {
  constexpr UChar32 kFirstMark = 0x300;
  if (code < kFirstMark) {
    return 1;
  }
  const auto syllablePart = u_getIntPropertyValue(code, UCHAR_HANGUL_SYLLABLE_TYPE);
  if ((U_GET_GC_MASK(code) & (U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK)) != 0 ||
      syllablePart == U_HST_VOWEL_JAMO || syllablePart == U_HST_TRAILING_JAMO) {
    return 0;
  }
  const auto width = u_getIntPropertyValue(code, UCHAR_EAST_ASIAN_WIDTH);
  return width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
}

std::size_t firstLineBytes(std::string_view text, std::size_t columns) {
  std::size_t used = 0;
  for (auto rest = text; !rest.empty();) {
    const auto bytes = text.size() - rest.size();
    used += columnsOf(takeCharacter(rest).code);
    if (used > columns && bytes > 0) {
      const auto space = text.substr(0, bytes).rfind(' ');
      return space != std::string_view::npos && space >= bytes / 2 ? space + 1 : bytes;
    }
  }
  return text.size();
}

}  // namespace

std::string printable(std::string_view text) {
  return escapedExcept("", text, escapeOf);
}

std::string printableLines(std::string_view text) {
  return escapedExcept("\t\n", text, escapeOf);
}

std::string printableJson(std::string_view json) {
  return escapedExcept("\t\n\r", json, jsonEscapeOf);
}

bool isTerminal(int fd) {
  return isatty(fd) == 1;
}

std::size_t terminalColumns(int fd) {
  winsize size{};
  return ioctl(fd, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

std::size_t displayWidth(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    width += columnsOf(takeCharacter(text).code);
  }
  return width;
}

std::vector<std::string_view> wrapped(std::string_view text, std::size_t columns) {
  std::vector<std::string_view> lines;
  do {
    lines.push_back(text.substr(0, firstLineBytes(text, columns)));
    text.remove_prefix(lines.back().size());
  } while (!text.empty());
  return lines;
}

}  // namespace henge::client
