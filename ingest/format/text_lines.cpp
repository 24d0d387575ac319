#include "ingest/format/text_lines.hpp"

#include <algorithm>

#include <simdjson.h>

namespace henge {

std::string_view firstLine(std::string_view text) {
  // In stretches, or a file with CR alone between its lines would be searched to its end for every line.
  constexpr std::size_t kStretch = 2048;
  for (std::size_t at = 0; at < text.size(); at += kStretch) {
    const auto stretch = text.substr(at, kStretch);
    const auto lineFeed = stretch.find('\n');
    const auto end = std::min(lineFeed, stretch.substr(0, lineFeed).find('\r'));
    if (end != std::string_view::npos) {
      return text.substr(0, at + end);
    }
  }
  return text;
}

std::string_view takeLine(std::string_view& text) {
  const auto line = firstLine(text);
  text.remove_prefix(line.size());
  text.remove_prefix(lineEndLength(text));
  return line;
}

std::size_t wholeLinesLength(std::string_view text) {
  // A CR at the end may be the first half of a CR LF.
  text.remove_suffix(text.ends_with('\r') ? 1 : 0);
  return text.find_last_of("\r\n") + 1;
}

std::int64_t countLineEnds(std::string_view text) {
  // One pass, in stretches that a byte can count, which the compiler turns into vector instructions.
  constexpr std::size_t kStretch = 240;
  std::int64_t count = text.ends_with('\r') || text.ends_with('\n') ? 1 : 0;
  for (; text.size() > 1; text.remove_prefix(std::min(kStretch, text.size() - 1))) {
    std::uint8_t ends = 0;
    for (std::size_t at = 0, size = std::min(kStretch, text.size() - 1); at < size; ++at) {
      const std::uint8_t feed = text[at] == '\n' ? 1 : 0;
      const std::uint8_t carriageReturn = text[at] == '\r' ? 1 : 0;
      const std::uint8_t noFeedFollows = text[at + 1] != '\n' ? 1 : 0;
      ends += feed | (carriageReturn & noFeedFollows);
    }
    count += ends;
  }
  return count;
}

bool isUtf8(std::string_view text) {
  return simdjson::validate_utf8(text.data(), text.size());
}

}  // namespace henge
