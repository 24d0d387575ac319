// Cuts a statement into tokens.
#pragma once

#include "query/sql/syntax/ast.hpp"

namespace henge::sql::syntax {

struct Token {
  enum class Kind : std::uint8_t { End, Word, QuotedName, String, Number, Sign };

  Kind kind = Kind::End;
  ast::Position position{};
  std::string_view written{};
  /// A word in upper case, or what quotes hold, or else as written.
  std::string text{};

  /// Whether it is that keyword or sign.
  [[nodiscard]] bool is(std::string_view wanted) const {
    return (kind == Kind::Word || kind == Kind::Sign) && text == wanted;
  }
};

class Lexer {
 public:
  /// The text must outlive the tokens.
  explicit Lexer(std::string_view text) : rest_(text) {}

  Token next();

 private:
  [[nodiscard]] char byteAt(std::size_t offset) const { return offset < rest_.size() ? rest_[offset] : '\0'; }
  /// The next character, which is negative if it is not UTF-8, and its length in bytes.
  [[nodiscard]] std::pair<std::int32_t, std::size_t> character() const;
  std::string_view advance(std::size_t bytes);

  void skipSpaceAndComments();
  void read(Token& token);
  void readWord(Token& token);
  void readNumber(Token& token);
  void readQuoted(Token& token);
  void readUnicodeQuoted(Token& token);
  [[noreturn]] void refuseCharacter() const;

  std::string_view rest_;
  ast::Position position_;
};

}  // namespace henge::sql::syntax
