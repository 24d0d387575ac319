// The parser's view of its input: looking ahead, names, and errors that say what was found.
#pragma once

#include <deque>

#include "query/sql/syntax/lexer.hpp"

namespace henge::sql::syntax {

/// Keywords and signs in a row, each in upper case.
using Phrase = std::initializer_list<std::string_view>;

class Tokens {
 public:
  explicit Tokens(std::string_view text) : lexer_(text) {}

  /// Valid until that token is taken.
  const Token& peek(std::size_t ahead = 0);
  Token take();
  ast::Position position() { return peek().position; }

  bool at(Phrase phrase);
  bool at(std::string_view text) { return peek().is(text); }
  bool atAnyOf(Phrase choices);
  bool accept(Phrase phrase);
  bool accept(std::string_view text) { return accept({text}); }
  void expect(std::string_view text);

  /// Whether a name comes next. Most keywords may be names.
  bool atName();
  /// Whether what comes next, after an expression or a table, is an alias without AS.
  bool atBareAlias();
  /// `what` is for the error, as in "a table name".
  std::string name(std::string_view what);
  /// After a dot, where no word is reserved.
  std::string anyName();
  std::string string(std::string_view what);

  [[noreturn]] void unexpected(std::string_view expected);
  [[noreturn]] void unsupported(std::string_view construct);

  [[nodiscard]] std::size_t terms() const { return terms_; }
  /// Counts terms against the limit.
  void addTerms(std::size_t count);

 private:
  bool atClause();

  Lexer lexer_;
  std::deque<Token> ahead_;
  std::size_t terms_ = 0;
  /// Among the arguments of a table function that takes passwords, which no error may quote.
  bool mayHoldSecrets_ = false;
};

}  // namespace henge::sql::syntax
