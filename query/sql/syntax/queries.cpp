// Queries and their clauses.
#include "query/sql/syntax/grammar.hpp"
#include "query/sql/syntax/literals.hpp"

namespace henge::sql::syntax {
namespace {

ast::QueryPtr shared(ast::Query query) {
  return std::make_shared<const ast::Query>(std::move(query));
}

ast::Query combined(ast::SetOperation::Kind kind, ast::Query left, ast::Query right) {
  const auto position = left.position;
  return {.position = position,
          .body = ast::SetOperation{kind, {shared(std::move(left)), shared(std::move(right))}}};
}

}  // namespace

bool Grammar::atQuery() {
  if (in_.at("VALUES")) {
    // It may also be a column's name.
    const Token& next = in_.peek(1);
    return next.is("(") || next.is("ROW") || next.kind == Token::Kind::Number ||
           next.kind == Token::Kind::String;
  }
  return in_.atAnyOf({"SELECT", "WITH"});
}

bool Grammar::atRestOfQuery() {
  return in_.atAnyOf({"UNION", "INTERSECT", "EXCEPT", "ORDER", "LIMIT", "OFFSET", "FETCH"});
}

ast::QueryPtr Grammar::query(ast::QueryPtr first) {
  const Level level(*this);
  const auto position = first ? first->position : in_.position();
  std::vector<ast::NamedQuery> with;
  if (!first && in_.accept("WITH")) {
    if (in_.at("RECURSIVE") && !in_.peek(1).is("AS")) {
      in_.unsupported("WITH RECURSIVE");
    }
    do {
      with.push_back(namedQuery());
    } while (in_.accept(","));
  }
  ast::Query query = unions(std::move(first));
  query.position = position;
  query.orderBy = orderBy();
  limitAndOffset(query);
  if (in_.atAnyOf({"UNION", "INTERSECT", "EXCEPT"})) {
    ast::failAt(in_.position(), "A query with ORDER BY or LIMIT needs parentheses before {}",
                in_.peek().text);
  }
  for (const ast::NamedQuery& named : with) {
    namedQueries_[named.alias.name].pop_back();
  }
  query.with = std::move(with);
  return shared(std::move(query));
}

ast::NamedQuery Grammar::namedQuery() {
  const Level level(*this);
  ast::NamedQuery named{.position = in_.position(), .alias = {in_.name("a name for the query")}};
  if (in_.at("(")) {
    named.alias.columns = columnNames();
  }
  in_.expect("AS");
  in_.expect("(");
  const std::size_t termsBefore = in_.terms();
  named.query = query();
  in_.expect(")");
  namedQueries_[named.alias.name].push_back({height_, in_.terms() - termsBefore});
  return named;
}

ast::Query Grammar::unions(ast::QueryPtr first) {
  using Kind = ast::SetOperation::Kind;
  ast::Query left = intersections(std::move(first));
  while (in_.atAnyOf({"UNION", "EXCEPT"})) {
    if (in_.at({"EXCEPT", "ALL"})) {
      in_.unsupported("EXCEPT ALL");
    }
    if (in_.accept({"UNION", "ALL"})) {
      left = combined(Kind::UnionAll, std::move(left), intersections(nullptr));
      while (in_.accept({"UNION", "ALL"})) {
        std::get<ast::SetOperation>(left.body).parts.push_back(shared(intersections(nullptr)));
      }
    } else {
      const Kind kind = in_.take().is("UNION") ? Kind::Union : Kind::Except;
      in_.accept("DISTINCT");
      left = combined(kind, std::move(left), intersections(nullptr));
    }
    reachHeight(height_ + 1);
  }
  return left;
}

ast::Query Grammar::intersections(ast::QueryPtr first) {
  ast::Query left = simpleQuery(std::move(first));
  while (in_.at("INTERSECT")) {
    if (in_.peek(1).is("ALL")) {
      in_.unsupported("INTERSECT ALL");
    }
    in_.take();
    in_.accept("DISTINCT");
    left = combined(ast::SetOperation::Kind::Intersect, std::move(left), simpleQuery(nullptr));
    reachHeight(height_ + 1);
  }
  return left;
}

ast::Query Grammar::simpleQuery(ast::QueryPtr first) {
  ast::Query simple{.position = first ? first->position : in_.position()};
  if (first) {
    simple.body = std::move(first);
  } else if (in_.accept("SELECT")) {
    simple.body = select();
  } else if (in_.accept("VALUES")) {
    auto& rows = simple.body.emplace<ast::Rows>().rows;
    for (ast::Node& row : expressions()) {
      rows.push_back(valuesOf(std::move(row)));
    }
  } else if (in_.accept("(")) {
    simple.body = query();
    in_.expect(")");
  } else {
    in_.unexpected("a query, which begins with SELECT, WITH or VALUES");
  }
  return simple;
}

ast::Select Grammar::select() {
  if (in_.at("TOP") && in_.peek(1).kind == Token::Kind::Number) {
    in_.unsupported("TOP, for which LIMIT serves,");
  }
  if (in_.at({"DISTINCT", "ON"})) {
    in_.unsupported("DISTINCT ON");
  }
  ast::Select select{.distinct = !in_.accept("ALL") && in_.accept("DISTINCT")};
  do {
    select.items.push_back(selectItem());
  } while (in_.accept(","));
  if (in_.accept("FROM")) {
    select.from = joins();
  }
  if (in_.accept("WHERE")) {
    select.where = expression();
  }
  if (in_.accept("GROUP")) {
    in_.expect("BY");
    select.groupBy = groupBy();
  }
  if (in_.accept("HAVING")) {
    select.having = expression();
  }
  if (in_.accept("WINDOW")) {
    do {
      std::string name = in_.name("a name for the window");
      in_.expect("AS");
      select.windows.emplace_back(std::move(name), window());
    } while (in_.accept(","));
  }
  return select;
}

ast::SelectItem Grammar::selectItem() {
  if (in_.at("*")) {
    return {{.kind = ast::Node::Kind::Star, .position = in_.take().position}};
  }
  ast::SelectItem item{expression()};
  if (item.value.kind != ast::Node::Kind::Star && (in_.accept("AS") || in_.atBareAlias())) {
    item.alias = in_.name("a name for the column");
  }
  return item;
}

std::vector<ast::OrderItem> Grammar::orderBy(std::string_view keyword) {
  std::vector<ast::OrderItem> items;
  if (!in_.accept(keyword)) {
    return items;
  }
  in_.expect("BY");
  do {
    ast::OrderItem item{.key = expression(), .descending = !in_.accept("ASC") && in_.accept("DESC")};
    if (in_.accept("NULLS")) {
      if (!in_.atAnyOf({"FIRST", "LAST"})) {
        in_.unexpected("[FIRST] or [LAST]");
      }
      item.nullsFirst = in_.take().is("FIRST");
    }
    items.push_back(std::move(item));
  } while (in_.accept(","));
  return items;
}

void Grammar::limitAndOffset(ast::Query& query) {
  const auto readLimit = [&] {
    if (in_.accept("LIMIT") && !in_.accept("ALL")) {
      query.limit = rowCount();
      if (in_.at(",")) {
        in_.unsupported("LIMIT with two numbers, for which LIMIT and OFFSET serve,");
      }
    }
  };
  const auto acceptRows = [&] { return in_.accept("ROWS") || in_.accept("ROW"); };
  readLimit();
  if (in_.accept("OFFSET")) {
    query.offset = rowCount();
    acceptRows();
  }
  if (query.limit) {
    return;
  }
  if (!in_.accept({"FETCH", "FIRST"}) && !in_.accept({"FETCH", "NEXT"})) {
    readLimit();
    return;
  }
  query.limit = in_.atAnyOf({"ROW", "ROWS"}) ? literalAt(in_.position(), std::int64_t{1}, TypeKind::Integer)
                                             : rowCount();
  if (!acceptRows()) {
    in_.unexpected("[ROWS]");
  }
  if (in_.at({"WITH", "TIES"})) {
    in_.unsupported("WITH TIES");
  }
  in_.expect("ONLY");
}

ast::Node Grammar::rowCount() {
  if (in_.at("?")) {
    return parameter();
  }
  if (in_.peek().kind != Token::Kind::Number || !parseLong(in_.peek().text)) {
    in_.unexpected("a number of rows: a whole number that is not negative");
  }
  return readNumber(in_);
}

}  // namespace henge::sql::syntax
