#include "ingest/format/json/event_bounds.hpp"

#include <bitset>

namespace henge {
namespace {

constexpr std::string_view kJsonSpaces = " \t\r\n";

bool endsWithAnyOf(std::string_view text, std::string_view letters) {
  return !text.empty() && letters.find(text.back()) != std::string_view::npos;
}

/// Within a JSON value, one of these comes before every other value.
bool awaitsValue(std::string_view before) {
  return endsWithAnyOf(trim(before), "{[,:");
}

/// The place of the quote that closes the text at `at`; else that of the end of the line, or of `text`.
std::size_t endOfQuoted(std::string_view text, std::size_t at) {
  for (++at; at < text.size() && text[at] != '"' && !isLineEnd(text[at]);) {
    at += text[at] == '\\' && at + 1 < text.size() && !isLineEnd(text[at + 1]) ? 2 : 1;
  }
  return at;
}

/// Looks only at the last lines, since a line break that no JSON value can hold is known by its neighbours.
std::size_t wholeObjectsLength(std::string_view text) {
  std::size_t beforeOtherText = 0;
  for (auto end = wholeLinesLength(text); end > 0;) {
    const auto next = text.find_first_not_of(kJsonSpaces, end);
    const auto before = text.substr(0, text.find_last_not_of(kJsonSpaces, end - 1) + 1);
    if (next != std::string_view::npos && !awaitsValue(before)) {
      if (text[next] == '{') {
        return end;
      }
      beforeOtherText =
          endsWithAnyOf(text.substr(next, 1), "}],:") ? beforeOtherText : std::max(beforeOtherText, end);
    }
    end = before.find_last_of("\r\n") + 1;
  }
  return beforeOtherText;
}

/// Remembers nothing between blocks, since each starts between two items.
struct ArrayItems {
  std::string fileName;

  /// The last item, which may not be whole, and all that follows it. `text` starts on that line.
  [[nodiscard]] std::string_view lastItemOn(std::string_view text, std::int64_t line) const {
    constexpr std::string_view kBetweenItems = "[], \t\r\n\xEF\xBB\xBF";
    std::size_t last = 0;
    for (std::size_t at = 0; (at = text.find_first_not_of(kBetweenItems, at)) != std::string_view::npos;) {
      const bool isObject = text[at] == '{';
      const auto item = isObject ? measureObject(text.substr(at)) : ObjectBounds{ObjectBounds::End::Broken};
      if (item.end == ObjectBounds::End::TooDeep) {
        fail(ErrorKind::InvalidInput,
             "At line {} the JSON array in [{}] has an item that nests deeper than {} levels",
             line + countLineEnds(text.substr(0, at)), fileName, kMaxEventDepth);
      }
      if (item.end == ObjectBounds::End::Broken) {
        fail(ErrorKind::InvalidInput, "At line {} the JSON array in [{}] has an item that {}. It reads: {}",
             line + countLineEnds(text.substr(0, at)), fileName,
             isObject ? "lacks a quote or a bracket" : "is not an object", excerpt(text.substr(at)));
      }
      last = std::exchange(at, at + item.length);
    }
    return text.substr(last);
  }

  void checkClosed(std::string_view text, std::int64_t line) const {
    auto rest = lastItemOn(text, line);
    rest.remove_prefix(rest.starts_with('{') ? measureObject(rest).length : 0);
    if (!trim(rest).ends_with(']')) {
      fail(ErrorKind::InvalidInput, "The JSON array in [{}] is not closed; is the file cut short?", fileName);
    }
  }
};

}  // namespace

ObjectBounds measureObject(std::string_view text) {
  using End = ObjectBounds::End;
  // The event's own brace is at depth 1.
  std::bitset<kMaxEventDepth + 2> isList;
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"') {
      at = endOfQuoted(text, at);
      if (at < text.size() && text[at] != '"') {
        return {End::Broken, at};
      }
    } else if (letter == '{' || letter == '[') {
      const bool isInPlace =
          depth == 0 || endsWithAnyOf(trim(text.substr(0, at)), isList[depth] ? "[," : ":");
      if (!isInPlace || depth > kMaxEventDepth) {
        return {isInPlace ? End::TooDeep : End::Broken, at};
      }
      isList[++depth] = letter == '[';
    } else if (letter == '}' || letter == ']') {
      if (isList[depth] != (letter == ']')) {
        return {End::Broken, at};
      }
      if (--depth == 0) {
        return {End::Closed, at + 1};
      }
    }
  }
  return {End::Open, text.size()};
}

std::size_t brokenObjectLength(std::string_view text, std::size_t indent) {
  auto rest = text;
  auto length = takeLine(rest).size();
  while (!rest.empty()) {
    const auto start = text.size() - rest.size();
    const auto line = takeLine(rest);
    const auto itsIndent = line.find_first_not_of(kJsonSpaces);
    if (itsIndent == std::string_view::npos) {
      continue;
    }
    const bool isInner =
        itsIndent > indent && (line[itsIndent] != '{' || awaitsValue(text.substr(0, length)));
    if (!isInner && !endsWithAnyOf(line.substr(itsIndent, 1), "\"}],")) {
      break;
    }
    length = start + line.size();
  }
  return length;
}

bool startsArrayOfEvents(std::string_view text) {
  text = trim(text);
  return text.starts_with('[') && endsWithAnyOf(trim(text.substr(1)).substr(0, 1), "{]");
}

RecordRule objectSequenceRule() {
  return {[](std::string_view text, std::int64_t /*line*/) { return wholeObjectsLength(text); },
          "; each event must be an object of its own, and not within another"};
}

RecordRule objectArrayRule(const std::string& fileName) {
  const ArrayItems items{fileName};
  return {
      .wholeLength = [items](std::string_view text,
                             std::int64_t line) { return text.size() - items.lastItemOn(text, line).size(); },
      .checkLast = std::bind_front(&ArrayItems::checkClosed, items)};
}

}  // namespace henge
