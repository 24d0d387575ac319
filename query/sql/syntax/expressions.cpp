// Operators, read by how tightly they bind.
#include <algorithm>

#include "query/sql/syntax/grammar.hpp"
#include "query/sql/syntax/literals.hpp"

namespace henge::sql::syntax {

std::vector<ast::Node> valuesOf(ast::Node row) {
  if (isRow(row)) {
    return std::move(row.arguments);
  }
  std::vector<ast::Node> values;
  values.push_back(std::move(row));
  return values;
}

ast::Node Grammar::expression(Binding outer) {
  const Level level(*this);
  ast::Node left = prefixed();
  for (Binding binding = nextBinding(); binding > outer; binding = nextBinding()) {
    left = infix(std::move(left), binding);
    reachHeight(height_ + 1);
  }
  return left;
}

std::vector<ast::Node> Grammar::expressions() {
  std::vector<ast::Node> list;
  do {
    list.push_back(expression());
  } while (in_.accept(","));
  return list;
}

Binding Grammar::nextBinding() {
  using enum Binding;
  static const std::map<std::string_view, Binding> kOperators{{"OR", Or},           {"AND", And},
                                                              {"IS", Is},           {"=", Comparison},
                                                              {"<>", Comparison},   {"!=", Comparison},
                                                              {"<", Comparison},    {"<=", Comparison},
                                                              {">", Comparison},    {">=", Comparison},
                                                              {"NOT", Membership},  {"IN", Membership},
                                                              {"LIKE", Membership}, {"BETWEEN", Membership},
                                                              {"+", Sum},           {"-", Sum},
                                                              {"*", Product},       {"/", Product},
                                                              {"%", Product},       {"||", Product}};
  if (in_.at({"AT", "TIME", "ZONE"})) {
    in_.unsupported("AT TIME ZONE");
  }
  const auto found = kOperators.find(in_.peek().text);
  return found != kOperators.end() && in_.at(found->first) ? found->second : None;
}

ast::Node Grammar::prefixed() {
  const auto position = in_.position();
  if (in_.accept("NOT")) {
    return callAt(position, "NOT", expression(Binding::Not));
  }
  if (in_.accept("+")) {
    return expression(Binding::Sign);
  }
  if (in_.at("-") && in_.peek(1).kind == Token::Kind::Number) {
    return readNumber(in_);
  }
  if (in_.accept("-")) {
    return callAt(position, "-", expression(Binding::Sign));
  }
  ast::Node node = operand();
  while (in_.accept("[")) {
    node = callAt(position, "ITEM", std::move(node), expression());
    in_.expect("]");
    reachHeight(height_ + 1);
  }
  return node;
}

ast::Node Grammar::infix(ast::Node left, Binding binding) {
  const auto position = left.position;
  if (binding == Binding::Is) {
    return isTest(std::move(left));
  }
  if (binding == Binding::Membership) {
    return in_.accept("NOT") ? callAt(position, "NOT", membership(std::move(left)))
                             : membership(std::move(left));
  }
  const std::string name = in_.take().text;
  if (binding == Binding::Comparison && in_.atAnyOf({"ANY", "SOME", "ALL"}) && in_.peek(1).is("(")) {
    in_.unsupported(fmt::format("A comparison with {}", in_.peek().text));
  }
  ast::Node call = callAt(position, name == "!=" ? "<>" : name, std::move(left));
  do {
    call.arguments.push_back(expression(binding));
  } while (binding <= Binding::And && in_.accept(name));
  return call;
}

ast::Node Grammar::isTest(ast::Node left) {
  const auto position = left.position;
  in_.expect("IS");
  const std::string prefix = in_.accept("NOT") ? "IS NOT " : "IS ";
  if (in_.accept({"DISTINCT", "FROM"})) {
    return callAt(position, prefix + "DISTINCT FROM", std::move(left), expression(Binding::Comparison));
  }
  if (!in_.atAnyOf({"NULL", "UNKNOWN", "TRUE", "FALSE"})) {
    in_.unexpected("[NULL], [TRUE], [FALSE] or [DISTINCT FROM]");
  }
  const std::string tested = in_.take().text;
  return callAt(position, prefix + (tested == "UNKNOWN" ? "NULL" : tested), std::move(left));
}

ast::Node Grammar::membership(ast::Node left) {
  const auto position = left.position;
  if (in_.accept("IN")) {
    return inList(std::move(left));
  }
  if (in_.accept("LIKE")) {
    ast::Node like = callAt(position, "LIKE", std::move(left), expression(Binding::Membership));
    if (in_.accept("ESCAPE")) {
      like.arguments.push_back(expression(Binding::Membership));
    }
    return like;
  }
  if (!in_.accept("BETWEEN")) {
    in_.unexpected("[IN], [LIKE] or [BETWEEN]");
  }
  if (in_.at("SYMMETRIC")) {
    in_.unsupported("BETWEEN SYMMETRIC");
  }
  in_.accept("ASYMMETRIC");
  ast::Node between = callAt(position, "BETWEEN", std::move(left), expression(Binding::Membership));
  in_.expect("AND");
  between.arguments.push_back(expression(Binding::Membership));
  return between;
}

ast::Node Grammar::inList(ast::Node left) {
  const auto position = left.position;
  if (!in_.at("(")) {
    in_.unexpected("[(]");
  }
  ast::Node list = inParentheses();
  if (list.kind == ast::Node::Kind::Scalar) {
    return {.kind = ast::Node::Kind::InQuery,
            .position = position,
            .arguments = valuesOf(std::move(left)),
            .query = std::move(list.query)};
  }
  // In (a, b) IN ((1, 2)) the row is the list's only item.
  const bool isOneItem = !isRow(list) || (isRow(left) && std::ranges::none_of(list.arguments, ast::isRow));
  ast::Node call = callAt(position, "IN", std::move(left));
  if (isOneItem) {
    call.arguments.push_back(std::move(list));
  } else {
    std::ranges::move(list.arguments, std::back_inserter(call.arguments));
  }
  return call;
}

}  // namespace henge::sql::syntax
