// A place in the text of statements. Within brackets a line feed is a blank; elsewhere it ends a statement.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace henge::repl {

/// The text ends within a statement, which the next line may complete.
class Unfinished : public Error {
 public:
  explicit Unfinished(std::string_view lack)
      : Error(ErrorKind::InvalidInput, fmt::format("The input ends without {}", lack)) {}
};

inline bool isNameLetter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

class Scanner {
 public:
  /// The text ends with a line feed.
  explicit Scanner(std::string_view text) : text_(text) {}

  [[nodiscard]] std::size_t offset() const { return at_; }
  [[nodiscard]] std::string_view rest() const { return text_.substr(at_); }
  [[nodiscard]] std::string_view since(std::size_t start) const { return text_.substr(start, at_ - start); }
  /// Zero at the end.
  [[nodiscard]] char peek() const { return at_ < text_.size() ? text_[at_] : '\0'; }
  [[nodiscard]] bool isNested() const { return depth_ > 0; }

  std::string_view advance(std::size_t count) {
    const auto passed = rest().substr(0, count);
    at_ += passed.size();
    return passed;
  }

  /// Also comments, and a line feed after a backslash.
  void skipBlanks();
  /// Up to the next statement. False at the end.
  bool skipToStatement();

  // These skip blanks first.
  [[nodiscard]] bool endsStatement();
  bool take(std::string_view symbol);
  /// Unless more of a name follows it.
  bool takeWord(std::string_view word);
  /// Empty if there is none.
  [[nodiscard]] std::string_view peekName();

  /// Takes the bracket, if it is next.
  bool open(char bracket);
  /// Takes the bracket, which must be next.
  void close(char bracket);

  /// At a quote. Double quotes have JSON's escapes, and single ones are doubled as in SQL.
  std::string readQuoted();
  /// Up to and with `end`, looked for after the first `skipped` letters.
  std::string_view readThrough(std::string_view end, std::size_t skipped);

  [[noreturn]] void reject(std::string_view expected, std::string_view advice = {}) const;

 private:
  std::string_view text_;
  std::size_t at_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace henge::repl
