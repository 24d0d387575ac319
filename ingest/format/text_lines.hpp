// Lines of text in memory. LF, CR LF and CR alone each end a line, also within one file.
#pragma once

#include <cstdint>
#include <string_view>

namespace henge {

constexpr bool isLineEnd(char letter) {
  return letter == '\n' || letter == '\r';
}

/// How many bytes the line end that `text` starts with has; 0 if it starts with none.
constexpr std::size_t lineEndLength(std::string_view text) {
  if (text.starts_with("\r\n")) {
    return 2;
  }
  return !text.empty() && isLineEnd(text[0]) ? 1 : 0;
}

/// Without its end.
std::string_view firstLine(std::string_view text);

/// Removes the first line and its end from `text`, and gives the line.
std::string_view takeLine(std::string_view& text);

/// The length of the lines that are sure to be whole, however `text` goes on.
std::size_t wholeLinesLength(std::string_view text);

std::int64_t countLineEnds(std::string_view text);

bool isUtf8(std::string_view text);

/// The problem of an event that is not. `henge load` knows such an event by it.
inline constexpr std::string_view kNotUtf8 = "The text is not UTF-8";

}  // namespace henge
