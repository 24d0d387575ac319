// What operators stand between: literals, names, parentheses and the forms that begin with a keyword.
#include "query/sql/syntax/grammar.hpp"
#include "query/sql/syntax/literals.hpp"

namespace henge::sql::syntax {
namespace {

ast::Node readStringLiteral(Tokens& in, std::string_view what) {
  const auto position = in.position();
  return literalAt(position, in.string(what), TypeKind::Varchar);
}

}  // namespace

ast::Node Grammar::operand() {
  if (in_.peek().kind == Token::Kind::Number) {
    return readNumber(in_);
  }
  if (in_.peek().kind == Token::Kind::String) {
    return readStringLiteral(in_, "a string");
  }
  if (in_.at("?")) {
    return parameter();
  }
  if (in_.at("(")) {
    return inParentheses();
  }
  if (in_.at("{")) {
    return jdbcEscape();
  }
  if (auto node = keywordOperand()) {
    return std::move(*node);
  }
  if (!in_.atName()) {
    in_.unexpected(atQuery() ? "an expression. A subquery needs parentheses of its own" : "an expression");
  }
  return in_.peek(1).is("(") ? call() : columnOrStar();
}

ast::Node Grammar::parameter() {
  const auto number = static_cast<std::int64_t>(statement_.parameters.size());
  statement_.parameters.push_back(in_.take().position);
  return {.kind = ast::Node::Kind::Parameter, .position = statement_.parameters.back(), .value = number};
}

ast::Node Grammar::inParentheses() {
  const auto position = in_.take().position;
  ast::Node node{.kind = ast::Node::Kind::Scalar, .position = position};
  if (atQuery()) {
    node.query = query();
  } else if (auto list = expressions(); list.size() > 1) {
    node = callAt(position, "ROW");
    node.arguments = std::move(list);
  } else {
    node = std::move(list.front());
    if (node.kind == ast::Node::Kind::Scalar && atRestOfQuery()) {
      node.query = query(node.query);
      reachHeight(height_ + 1);
    }
  }
  in_.expect(")");
  return node;
}

std::optional<ast::Node> Grammar::keywordOperand() {
  const auto position = in_.position();
  if (in_.accept("NULL")) {
    return literalAt(position, {}, TypeKind::Null);
  }
  if (in_.atAnyOf({"TRUE", "FALSE"})) {
    return literalAt(position, std::int64_t{in_.take().is("TRUE") ? 1 : 0}, TypeKind::Boolean);
  }
  if (in_.at("CASE")) {
    return caseExpression();
  }
  if (atInterval()) {
    return interval();
  }
  if (in_.atAnyOf({"TIMESTAMP", "DATE"}) && in_.peek(1).kind == Token::Kind::String) {
    const std::string name = in_.take().text;
    return callAt(position, name, readStringLiteral(in_, "a time"));
  }
  if (in_.atAnyOf({"TIME", "X"}) && in_.peek(1).kind == Token::Kind::String) {
    in_.unsupported(in_.at("X") ? "A binary literal" : "A TIME literal");
  }
  if (in_.atAnyOf({"CURRENT_TIME", "LOCALTIME"})) {
    in_.unsupported(fmt::format("{}, for which CURRENT_TIMESTAMP serves,", in_.peek().text));
  }
  if (in_.accept({"ARRAY", "["})) {
    ast::Node array = callAt(position, "ARRAY");
    if (!in_.at("]")) {
      array.arguments = expressions();
    }
    in_.expect("]");
    return array;
  }
  if (in_.accept({"EXISTS", "("})) {
    ast::Node exists{.kind = ast::Node::Kind::Exists, .position = position, .query = query()};
    in_.expect(")");
    return exists;
  }
  if (in_.atAnyOf({"CURRENT_TIMESTAMP", "CURRENT_DATE", "LOCALTIMESTAMP", "PI"}) && !in_.peek(1).is("(") &&
      !in_.peek(1).is(".")) {
    return callAt(position, in_.take().text);
  }
  return std::nullopt;
}

ast::Node Grammar::columnOrStar() {
  ast::Node node{.kind = ast::Node::Kind::Name, .position = in_.position(), .path = {in_.anyName()}};
  while (in_.accept(".")) {
    if (in_.accept("*")) {
      node.kind = ast::Node::Kind::Star;
      break;
    }
    node.path.push_back(in_.anyName());
  }
  return node;
}

ast::Node Grammar::caseExpression() {
  ast::Node node = callAt(in_.take().position, "CASE");
  if (!in_.at("WHEN")) {
    node.name = "CASE OF";
    node.arguments.push_back(expression());
  }
  in_.expect("WHEN");
  do {
    node.arguments.push_back(expression());
    in_.expect("THEN");
    node.arguments.push_back(expression());
  } while (in_.accept("WHEN"));
  node.arguments.push_back(in_.accept("ELSE") ? expression() : literalAt(in_.position(), {}, TypeKind::Null));
  in_.expect("END");
  return node;
}

/// INTERVAL may also be a column's name.
bool Grammar::atInterval() {
  if (!in_.at("INTERVAL")) {
    return false;
  }
  const std::size_t ahead = in_.peek(1).is("-") || in_.peek(1).is("+") ? 2 : 1;
  const Token& amount = in_.peek(ahead);
  if (amount.kind == Token::Kind::String || in_.peek(1).is("(")) {
    return true;
  }
  const bool isNumber = amount.kind == Token::Kind::Number || amount.is("?");
  return isNumber && (ahead == 1 || isIntervalUnit(in_.peek(ahead + 1)));
}

ast::Node Grammar::interval() {
  const auto position = in_.take().position;
  const bool isNegative = !in_.accept("+") && in_.accept("-");
  if (in_.atAnyOf({"(", "?"})) {
    ast::Node amount = operand();
    return callAt(position, "*", std::move(amount),
                  readIntervalUnits(in_, isNegative ? "-1" : "1", position));
  }
  ast::Node literal = readIntervalUnits(in_, in_.take().text, position);
  std::get<std::int64_t>(literal.value) *= isNegative ? -1 : 1;
  return literal;
}

ast::Node Grammar::jdbcEscape() {
  const auto position = in_.take().position;
  ast::Node node;
  if (in_.accept("FN")) {
    node = expression();
  } else if (in_.atAnyOf({"TS", "D"})) {
    const std::string_view name = in_.take().is("TS") ? "TIMESTAMP" : "DATE";
    node = callAt(position, name, readStringLiteral(in_, "a time"));
  } else {
    in_.unexpected("[ts], [d] or [fn]");
  }
  in_.expect("}");
  return node;
}

}  // namespace henge::sql::syntax
