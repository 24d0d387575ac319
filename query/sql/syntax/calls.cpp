// Calls of functions, with the keywords that some take among their arguments, and windows.
#include "query/expression/utf16.hpp"
#include "query/sql/syntax/grammar.hpp"
#include "query/sql/syntax/literals.hpp"

namespace henge::sql::syntax {

ast::Node Grammar::call() {
  if (in_.atAnyOf({"JSON_OBJECT", "OVERLAY", "TRY_CAST"})) {
    in_.unsupported(in_.peek().text);
  }
  const Token name = in_.take();
  ast::Node call =
      callAt(name.position, name.is("CEILING") ? "CEIL" : henge::expression::inUpperCase(name.text));
  in_.expect("(");
  if (!specialArguments(call)) {
    plainArguments(call);
  }
  if (!in_.accept(")")) {
    in_.unexpected(fmt::format("[)] after the arguments of {}", name.text));
  }
  if (call.kind == ast::Node::Kind::Cast) {
    return call;
  }
  nullTreatment(call);
  if (in_.at({"WITHIN", "GROUP"})) {
    in_.unsupported("WITHIN GROUP");
  }
  if (in_.accept({"FILTER", "("})) {
    in_.expect("WHERE");
    call.filter = std::make_shared<const ast::Node>(expression());
    in_.expect(")");
  }
  if (in_.accept("OVER")) {
    call.over = std::make_shared<const ast::Window>(
        in_.at("(") ? window() : ast::Window{.position = in_.position(), .base = in_.name("a window")});
  }
  return call;
}

bool Grammar::specialArguments(ast::Node& call) {
  std::vector<ast::Node>& arguments = call.arguments;
  const auto addAfter = [&](std::string_view keyword) {
    const bool isThere = in_.accept(keyword) || in_.accept(",");
    if (isThere) {
      arguments.push_back(expression());
    }
    return isThere;
  };
  const auto requireAfter = [&](std::string_view keyword) {
    if (!addAfter(keyword)) {
      in_.expect(keyword);
    }
  };
  if (call.name == "CAST") {
    arguments.push_back(expression());
    in_.expect("AS");
    call.kind = ast::Node::Kind::Cast;
    call.name.clear();
    call.type = readType(in_);
  } else if (call.name == "EXTRACT") {
    arguments.push_back(timeUnit());
    requireAfter("FROM");
  } else if (call.name == "FLOOR" || call.name == "CEIL") {
    arguments.push_back(expression());
    if (in_.accept("TO")) {
      arguments.push_back(timeUnit());
    }
  } else if (call.name == "TIMESTAMPADD" || call.name == "TIMESTAMPDIFF") {
    arguments.push_back(timeUnit());
    requireAfter(",");
    requireAfter(",");
  } else if (call.name == "POSITION") {
    arguments.push_back(expression(Binding::Membership));
    requireAfter("IN");
    addAfter("FROM");
  } else if (call.name == "SUBSTRING") {
    arguments.push_back(expression());
    requireAfter("FROM");
    addAfter("FOR");
  } else if (call.name == "TRIM") {
    trimArguments(call);
  } else {
    return false;
  }
  return true;
}

void Grammar::plainArguments(ast::Node& call) {
  if (in_.at("*")) {
    call.arguments.push_back({.kind = ast::Node::Kind::Star, .position = in_.take().position});
    return;
  }
  if (in_.at(")")) {
    return;
  }
  call.distinct = !in_.accept("ALL") && in_.accept("DISTINCT");
  call.arguments = expressions();
  nullTreatment(call);
  if (in_.at({"ORDER", "BY"})) {
    in_.unsupported("ORDER BY among the arguments of a function");
  }
}

void Grammar::trimArguments(ast::Node& call) {
  const bool hasSide = in_.atAnyOf({"BOTH", "LEADING", "TRAILING"}) && !in_.peek(1).is(")");
  call.arguments.push_back(literalAt(call.position, hasSide ? in_.take().text : "BOTH", TypeKind::Symbol));
  ast::Node characters = literalAt(call.position, " ", TypeKind::Varchar);
  const bool lacksCharacters = in_.accept("FROM");
  ast::Node trimmed = expression();
  if (!lacksCharacters && in_.accept("FROM")) {
    characters = std::move(trimmed);
    trimmed = expression();
  }
  call.arguments.push_back(std::move(characters));
  call.arguments.push_back(std::move(trimmed));
}

ast::Node Grammar::timeUnit() {
  static constexpr std::string_view kJdbcPrefix = "SQL_TSI_";
  if (in_.peek().kind != Token::Kind::Word || !in_.atName()) {
    in_.unexpected("a unit of time without quotes, such as DAY");
  }
  const Token unit = in_.take();
  return literalAt(unit.position,
                   unit.text.substr(unit.text.starts_with(kJdbcPrefix) ? kJdbcPrefix.size() : 0),
                   TypeKind::Symbol);
}

void Grammar::nullTreatment(ast::Node& call) {
  if (!in_.accept({"RESPECT", "NULLS"}) && in_.accept({"IGNORE", "NULLS"})) {
    call.ignoresNulls = true;
  }
}

ast::Window Grammar::window() {
  ast::Window window{.position = in_.position()};
  in_.expect("(");
  if (in_.atName() && !in_.atAnyOf({"PARTITION", "ORDER", "ROWS", "RANGE", "GROUPS"})) {
    window.base = in_.anyName();
  }
  if (in_.accept("PARTITION")) {
    in_.expect("BY");
    for (ast::Node& keys : expressions()) {
      for (ast::Node& key : valuesOf(std::move(keys))) {
        window.partitionBy.push_back(std::move(key));
      }
    }
  }
  window.orderBy = orderBy();
  if (in_.at("GROUPS")) {
    in_.unsupported("A frame of GROUPS");
  }
  if (in_.atAnyOf({"ROWS", "RANGE"})) {
    window.frame = frame();
  }
  in_.expect(")");
  return window;
}

ast::Frame Grammar::frame() {
  ast::Frame frame{.position = in_.position(), .countsRows = in_.take().is("ROWS")};
  const bool hasEnd = in_.accept("BETWEEN");
  frame.start = frameEdge();
  if (hasEnd) {
    in_.expect("AND");
    frame.end = frameEdge();
  }
  in_.accept({"EXCLUDE", "NO", "OTHERS"});
  return frame;
}

ast::FrameEdge Grammar::frameEdge() {
  using enum ast::FrameEdge::Kind;
  if (in_.accept({"CURRENT", "ROW"})) {
    return {CurrentRow};
  }
  const bool isUnbounded = in_.accept("UNBOUNDED");
  ast::Node offset = isUnbounded ? ast::Node() : expression(Binding::Membership);
  if (in_.accept("PRECEDING")) {
    return {isUnbounded ? UnboundedPreceding : Preceding, std::move(offset)};
  }
  if (!in_.accept("FOLLOWING")) {
    in_.unexpected("[PRECEDING] or [FOLLOWING]");
  }
  return {isUnbounded ? UnboundedFollowing : Following, std::move(offset)};
}

}  // namespace henge::sql::syntax
