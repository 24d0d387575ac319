#include "query/sql/syntax/tokens.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"
#include "query/sql/syntax/limits.hpp"

namespace henge::sql::syntax {
namespace {

bool isReserved(const Token& token) {
  static const std::set<std::string_view> kWords{
      "AND",    "AS",     "BETWEEN",   "CASE", "DISTINCT", "ELSE", "EXCEPT", "FALSE", "FROM",
      "HAVING", "IN",     "INTERSECT", "IS",   "JOIN",     "LIKE", "NOT",    "NULL",  "ON",
      "OR",     "SELECT", "THEN",      "TRUE", "UNION",    "WHEN", "WHERE",  "WITH"};
  return token.kind == Token::Kind::Word && kWords.contains(token.text);
}

/// The construct that a token begins, if it is one of SQL's or of another dialect's that is not run.
std::optional<std::string_view> foreignConstructAt(const Token& token) {
  static const std::map<std::string_view, std::string_view> kConstructs{
      {"::", "A cast with :: in place of CAST(x AS type)"},
      {"=>", "A named argument"},
      {"ASOF", "ASOF JOIN"},
      {"COLLATE", "COLLATE"},
      {"EXCLUDE", "EXCLUDE"},
      {"EXTEND", "EXTEND"},
      {"ILIKE", "ILIKE, for which LOWER(x) LIKE serves,"},
      {"INTO", "SELECT INTO"},
      {"MATCH_RECOGNIZE", "MATCH_RECOGNIZE"},
      {"OVERLAPS", "OVERLAPS"},
      {"PIVOT", "PIVOT"},
      {"QUALIFY", "QUALIFY"},
      {"REGEXP", "REGEXP, for which REGEXP_LIKE serves,"},
      {"RETURNING", "RETURNING, like the JSON functions that take it,"},
      {"RLIKE", "RLIKE, for which REGEXP_LIKE serves,"},
      {"SIMILAR", "SIMILAR TO"},
      {"TABLESAMPLE", "TABLESAMPLE"},
      {"UNPIVOT", "UNPIVOT"}};
  const auto found = kConstructs.find(token.text);
  return found != kConstructs.end() && token.is(found->first) ? std::optional(found->second) : std::nullopt;
}

}  // namespace

const Token& Tokens::peek(std::size_t ahead) {
  while (ahead_.size() <= ahead) {
    ahead_.push_back(lexer_.next());
  }
  return ahead_[ahead];
}

Token Tokens::take() {
  mayHoldSecrets_ =
      (mayHoldSecrets_ && !at({")", ")"})) || (atAnyOf({"EXTERN", "HTTP", "S3"}) && peek(1).is("("));
  addTerms(peek().kind == Token::Kind::Sign && !at("?") && !at("*") ? 0 : 1);
  Token token = std::move(ahead_.front());
  ahead_.pop_front();
  return token;
}

void Tokens::addTerms(std::size_t count) {
  terms_ += count;
  if (terms_ > kMaxStatementTerms) {
    ast::failAt(position(), "The statement has more terms than the limit of {}", kMaxStatementTerms);
  }
}

bool Tokens::at(Phrase phrase) {
  std::size_t ahead = 0;
  for (const auto text : phrase) {
    if (!peek(ahead++).is(text)) {
      return false;
    }
  }
  return true;
}

bool Tokens::atAnyOf(Phrase choices) {
  return std::ranges::any_of(choices, [&token = peek()](std::string_view text) { return token.is(text); });
}

bool Tokens::accept(Phrase phrase) {
  if (!at(phrase)) {
    return false;
  }
  for (std::size_t taken = 0; taken < phrase.size(); ++taken) {
    take();
  }
  return true;
}

void Tokens::expect(std::string_view text) {
  if (!accept(text)) {
    unexpected(fmt::format("[{}]", text));
  }
}

bool Tokens::atClause() {
  if (atAnyOf({"GROUP", "ORDER", "PARTITIONED", "CLUSTERED"})) {
    return peek(1).is("BY");
  }
  return atAnyOf({"LIMIT", "OFFSET"}) && (peek(1).kind == Token::Kind::Number || peek(1).is("?"));
}

bool Tokens::atName() {
  const Token& token = peek();
  return token.kind == Token::Kind::QuotedName ||
         (token.kind == Token::Kind::Word && !isReserved(token) && !atClause());
}

bool Tokens::atBareAlias() {
  if (!atName()) {
    return false;
  }
  if (peek(1).is(",") || peek(1).is("FROM")) {
    return true;
  }
  return !foreignConstructAt(peek()) &&
         !atAnyOf({"CROSS", "FETCH", "FOR", "FULL", "GROUP", "INNER", "LEFT", "LIMIT", "NATURAL", "OFFSET",
                   "ORDER", "OUTER", "RIGHT", "USING", "WINDOW"});
}

std::string Tokens::name(std::string_view what) {
  if (peek().kind == Token::Kind::String) {
    unexpected(fmt::format("{}, which takes double quotes rather than single ones", what));
  }
  if (isReserved(peek())) {
    unexpected(fmt::format("{}. As a name, this word needs double quotes", what));
  }
  if (!atName()) {
    unexpected(what);
  }
  return anyName();
}

std::string Tokens::anyName() {
  if (peek().kind == Token::Kind::Word) {
    return std::string(take().written);
  }
  if (peek().kind != Token::Kind::QuotedName) {
    unexpected("a name");
  }
  if (peek().text.empty()) {
    ast::failAt(position(), "A name cannot be empty. The empty string is written ''");
  }
  return take().text;
}

std::string Tokens::string(std::string_view what) {
  if (peek().kind != Token::Kind::String) {
    unexpected(fmt::format("{} in single quotes", what));
  }
  Token token = take();
  // SQL joins the parts of a string that stand on separate lines.
  for (auto line = token.position.line; peek().kind == Token::Kind::String && position().line > line;) {
    line = position().line;
    token.text += take().text;
  }
  return std::move(token.text);
}

void Tokens::unexpected(std::string_view expected) {
  const Token& token = peek();
  if (const auto construct = foreignConstructAt(token)) {
    unsupported(*construct);
  }
  if (token.kind == Token::Kind::End) {
    ast::failAt(token.position, "The statement ends too early: expected {}", expected);
  }
  if (mayHoldSecrets_ && token.kind != Token::Kind::Sign) {
    ast::failAt(token.position, "Received an unexpected token: expected {}", expected);
  }
  ast::failAt(token.position, "Received an unexpected token [{}]: expected {}", excerpt(token.written, 60),
              expected);
}

void Tokens::unsupported(std::string_view construct) {
  ast::failAt(position(), "{} is not supported", construct);
}

}  // namespace henge::sql::syntax
