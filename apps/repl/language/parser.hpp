// The parser of statements. Each part of one becomes a function that evaluates it.
#pragma once

#include <set>

#include "apps/repl/commands/command.hpp"
#include "apps/repl/language/scanner.hpp"
#include "apps/repl/language/script.hpp"

namespace henge::repl {

inline Evaluate constant(Json value) {
  return [value = std::move(value)](const Context&) { return value; };
}

/// Throws InvalidInput or NotFound, and Unfinished.
class Parser {
 public:
  Parser(Scanner& in, std::set<std::string> variables, bool isOpen)
      : in_(in), variables_(std::move(variables)), isOpen_(isOpen) {}

  // In statements.cpp.
  /// Leaves its line for the caller to fill in.
  Statement statement();

 private:
  Statement let();
  Statement assertion();
  Statement wait();
  Statement failure();
  Statement command(const Command& command);
  Evaluate argument();
  Evaluate commandOrExpression();

  // In expressions.cpp.
  Evaluate expression();
  Evaluate logical(std::string_view word, bool decisive, Evaluate (Parser::*side)());
  Evaluate conjunction();
  Evaluate negation();
  Evaluate comparison();
  Evaluate sum();
  Evaluate operand();
  Evaluate primary();
  Evaluate number();
  Evaluate list();
  Evaluate object();
  /// At a dollar sign.
  Evaluate variable();
  Evaluate withPath(Evaluate whole);

  // In sql_text.cpp.
  /// Gives the text, with each variable as a literal or a quoted name.
  Evaluate sqlText(bool endsWithLine);

  Scanner& in_;
  std::set<std::string> variables_;
  bool isOpen_;
};

}  // namespace henge::repl
