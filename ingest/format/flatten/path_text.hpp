// The words and signs of a JSONPath or jq expression. Everything here skips spaces and throws InvalidInput.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace henge {

class PathText {
 public:
  /// `advice` ends each complaint.
  PathText(std::string_view text, std::string_view advice);

  [[nodiscard]] bool atEnd();
  [[nodiscard]] bool startsWith(std::string_view sign);
  bool take(std::string_view sign);
  void expect(std::string_view sign);

  /// All up to one of those letters, which may be nothing.
  std::string_view takeUntil(std::string_view ends);
  std::optional<std::int64_t> takeInteger();
  /// What stands between two of `quote`, with its escapes as they are.
  std::optional<std::string_view> takeBetween(char quote);
  /// A text in single or double quotes.
  std::optional<std::string> takeQuoted();

  [[noreturn]] void complain(std::string_view problem) const;

 private:
  std::string_view whole_;
  std::string_view rest_;
  std::string_view advice_;
};

}  // namespace henge
