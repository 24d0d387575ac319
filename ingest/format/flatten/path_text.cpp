#include "ingest/format/flatten/path_text.hpp"

#include <algorithm>

#include "base/json_reader.hpp"

namespace henge {

PathText::PathText(std::string_view text, std::string_view advice)
    : whole_(trim(text)), rest_(whole_), advice_(advice) {
  // This also bounds how deep filters nest.
  constexpr std::size_t kMaxPathBytes = 1000;
  if (whole_.size() > kMaxPathBytes) {
    fail(ErrorKind::InvalidInput, "is longer than the limit of {} bytes", kMaxPathBytes);
  }
}

bool PathText::atEnd() {
  rest_ = trim(rest_);
  return rest_.empty();
}

bool PathText::startsWith(std::string_view sign) {
  return !atEnd() && rest_.starts_with(sign);
}

bool PathText::take(std::string_view sign) {
  const bool found = startsWith(sign);
  rest_.remove_prefix(found ? sign.size() : 0);
  return found;
}

void PathText::expect(std::string_view sign) {
  if (!take(sign)) {
    complain(fmt::format("expected '{}'", sign));
  }
}

std::string_view PathText::takeUntil(std::string_view ends) {
  rest_ = trim(rest_);
  const auto word = rest_.substr(0, rest_.find_first_of(ends));
  rest_.remove_prefix(word.size());
  return word;
}

std::optional<std::int64_t> PathText::takeInteger() {
  rest_ = trim(rest_);
  const auto digits = rest_.substr(0, rest_.find_first_not_of("-0123456789"));
  const auto number = parseLong(digits);
  rest_.remove_prefix(number ? digits.size() : 0);
  return number;
}

std::optional<std::string_view> PathText::takeBetween(char quote) {
  if (!startsWith({&quote, 1})) {
    return std::nullopt;
  }
  for (std::size_t at = 1; at < rest_.size(); at += rest_[at] == '\\' ? 2 : 1) {
    if (rest_[at] == quote) {
      return std::exchange(rest_, rest_.substr(at + 1)).substr(1, at - 1);
    }
  }
  complain(fmt::format("{} is not closed", quote));
}

std::optional<std::string> PathText::takeQuoted() {
  const auto inner = takeBetween(startsWith("'") ? '\'' : '"');
  if (!inner) {
    return std::nullopt;
  }
  // The escapes are JSON's, but for those of the quotes.
  std::string json = R"({"text": ")";
  for (std::size_t at = 0; at < inner->size(); ++at) {
    const bool isEscape = (*inner)[at] == '\\';
    const char letter = (*inner)[isEscape ? ++at : at];
    json += letter == '"' || (isEscape && letter != '\'') ? "\\" : "";
    json += letter;
  }
  auto text = attempt([&] { return JsonDocument(json + "\"}").root()["text"].text(); });
  if (!text.ok()) {
    complain("a quoted text has an unknown escape");
  }
  return text.value();
}

void PathText::complain(std::string_view problem) const {
  fail(ErrorKind::InvalidInput, "[{}] cannot be read after {}: {}{}", excerpt(whole_),
       counted(whole_.size() - rest_.size(), "character"), problem, advice_);
}

}  // namespace henge
