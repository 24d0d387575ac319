#include "query/sql/syntax/parser.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "query/sql/syntax/grammar.hpp"
#include "query/sql/syntax/limits.hpp"

namespace henge::sql {
namespace syntax {

Grammar::Level::Level(Grammar& grammar) : grammar_(grammar), heightOfSiblings_(grammar.height_) {
  ++grammar_.depth_;
  grammar_.height_ = 0;
  grammar_.reachHeight(0);
}

Grammar::Level::~Level() {
  --grammar_.depth_;
  grammar_.height_ = std::max(heightOfSiblings_, grammar_.height_ + 1);
}

void Grammar::reachHeight(std::size_t height) {
  height_ = std::max(height_, height);
  if (depth_ + height_ > kMaxNesting) {
    ast::failAt(in_.position(),
                "The statement is nested deeper than the limit of {} levels, of which each join and each "
                "operator of a chain such as a + b + c is one",
                kMaxNesting);
  }
}

ast::Statement Grammar::statement() {
  while (in_.at("SET")) {
    statement_.assignments.push_back(assignment());
  }
  if (in_.accept("EXPLAIN")) {
    if (!in_.accept({"PLAN", "FOR"})) {
      in_.unexpected("[PLAN FOR]");
    }
    statement_.explains = true;
  }
  if (in_.atAnyOf({"ALTER", "BEGIN", "CALL", "COMMIT", "CREATE", "DELETE", "DESCRIBE", "DROP", "GRANT",
                   "MERGE", "ROLLBACK", "SHOW", "TRUNCATE", "UPDATE", "UPSERT", "USE"})) {
    ast::failAt(in_.position(), "{} is not supported: a statement must be a query, INSERT or REPLACE",
                in_.peek().text);
  }
  if (in_.atAnyOf({"INSERT", "REPLACE"})) {
    ingestion();
  } else {
    statement_.query = query();
  }
  const bool isClosed = in_.at(";");
  while (in_.at(";")) {
    in_.take();
  }
  if (in_.peek().kind != Token::Kind::End) {
    in_.unexpected(isClosed ? "the end, since a request holds one query and any SET comes before it"
                            : "the next clause or the end of the statement");
  }
  return std::move(statement_);
}

ast::Assignment Grammar::assignment() {
  ast::Assignment assignment{.position = in_.take().position, .name = in_.name("the name of a setting")};
  while (in_.accept(".")) {
    assignment.name += "." + in_.anyName();
  }
  in_.expect("=");
  assignment.value = expression();
  const ast::Node& value = assignment.value;
  const auto isLiteral = [](const ast::Node& node) { return node.kind == ast::Node::Kind::Literal; };
  if (!isLiteral(value) && !(value.name == "ARRAY" && std::ranges::all_of(value.arguments, isLiteral))) {
    ast::failAt(value.position,
                "SET takes a number, a string in single quotes, a boolean or an ARRAY of them");
  }
  in_.expect(";");
  return assignment;
}

}  // namespace syntax

ast::Statement parseStatement(std::string_view text) {
  if (text.size() > kMaxStatementBytes) {
    ast::failAt({}, "The statement is longer than the limit of {} bytes", kMaxStatementBytes);
  }
  return syntax::Grammar(withoutByteOrderMark(text)).statement();
}

}  // namespace henge::sql
