// Reads the words, numbers, quoted texts and symbols of an expression's source.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace henge::expression {

/// Each `take` skips the white space after what it took, and takes nothing if something else is next.
class Scanner {
 public:
  explicit Scanner(std::string_view source);

  [[nodiscard]] bool atEnd() const { return at_ == source_.size(); }
  [[nodiscard]] bool sees(std::string_view symbol) const { return source_.substr(at_).starts_with(symbol); }

  bool take(std::string_view symbol);
  /// The same, but not the start of a longer name.
  bool takeWord(std::string_view word);
  /// Bare, or in double quotes.
  std::optional<std::string> takeName();
  /// With its escapes resolved.
  std::optional<std::string> takeQuoted(char quote);
  /// As it is written, with its minus if it has one.
  std::optional<std::string> takeNumber();

  void expect(std::string_view symbol);
  /// Throws InvalidInput, with the position.
  [[noreturn]] void reject(std::string_view problem) const;

 private:
  [[nodiscard]] std::size_t endOfAll(std::string_view characters, std::size_t from) const;
  void moveTo(std::size_t at);
  char16_t takeCodeUnit();

  std::string_view source_;
  std::size_t at_ = 0;
};

}  // namespace henge::expression
