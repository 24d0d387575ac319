// What stands after FROM.
#include "query/sql/syntax/grammar.hpp"

namespace henge::sql::syntax {

ast::Source Grammar::joins() {
  const Level level(*this);
  ast::Source left = source();
  while (in_.atAnyOf({",", "JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "NATURAL"})) {
    left = joinedTo(std::move(left));
    reachHeight(height_ + 1);
  }
  return left;
}

ast::Source Grammar::joinedTo(ast::Source left) {
  ast::Source join{.kind = ast::Source::Kind::Join, .position = in_.position()};
  join.sides.push_back(std::move(left));
  if (in_.at({"CROSS", "APPLY"})) {
    in_.unsupported("CROSS APPLY");
  }
  if (in_.accept(",") || in_.accept({"CROSS", "JOIN"})) {
    join.sides.push_back(source());
    return join;
  }
  join.isNatural = in_.accept("NATURAL");
  join.keepsLeft = in_.atAnyOf({"LEFT", "FULL"});
  join.keepsRight = in_.atAnyOf({"RIGHT", "FULL"});
  if (join.keepsLeft || join.keepsRight) {
    in_.take();
    in_.accept("OUTER");
  } else {
    in_.accept("INNER");
  }
  in_.expect("JOIN");
  join.sides.push_back(source());
  if (join.isNatural) {
    return join;
  }
  if (in_.accept("USING")) {
    join.usingColumns = columnNames();
  } else if (in_.accept("ON")) {
    join.expression = expression();
  } else {
    in_.unexpected("[ON] or [USING], which every join but CROSS JOIN and NATURAL JOIN needs");
  }
  return join;
}

ast::Source Grammar::source() {
  if (in_.at({"LATERAL", "("}) || in_.at({"LATERAL", "TABLE"}) || in_.at({"LATERAL", "UNNEST"}) ||
      in_.at({"LATERAL", "VIEW"})) {
    in_.unsupported("LATERAL");
  }
  ast::Source source;
  if (in_.at("(")) {
    source = sourceInParentheses();
  } else if (in_.at({"UNNEST", "("})) {
    source = unnest();
  } else if (in_.at({"TABLE", "("})) {
    source = in_.peek(2).is("APPEND") ? appendedTables() : externalTable();
  } else {
    source = table();
  }
  if (in_.accept("AS") || in_.atBareAlias()) {
    if (source.kind == ast::Source::Kind::Join) {
      in_.unsupported("An alias for a join");
    }
    source.alias = {in_.name("a name for the table")};
    if (in_.at("(")) {
      source.alias.columns = columnNames();
    }
  }
  return source;
}

ast::Source Grammar::sourceInParentheses() {
  ast::Source source{.kind = ast::Source::Kind::Query, .position = in_.take().position};
  if (atQuery()) {
    source.query = query();
  } else {
    source = joins();
    if (source.kind == ast::Source::Kind::Query && source.alias.name.empty() && atRestOfQuery()) {
      source.query = query(source.query);
      reachHeight(height_ + 1);
    }
  }
  in_.expect(")");
  return source;
}

ast::Source Grammar::table() {
  ast::Source table{.position = in_.position(), .path = {in_.name("a table")}};
  while (in_.accept(".")) {
    table.path.push_back(in_.anyName());
  }
  if (in_.at("-")) {
    in_.unexpected("the next clause. A name with a hyphen needs double quotes");
  }
  const auto named = namedQueries_.find(table.path.front());
  if (table.path.size() == 1 && named != namedQueries_.end() && !named->second.empty()) {
    reachHeight(named->second.back().height);
    in_.addTerms(named->second.back().terms);
  } else {
    statement_.tables.push_back(table.path);
  }
  return table;
}

ast::Source Grammar::appendedTables() {
  ast::Source append{.kind = ast::Source::Kind::Append, .position = in_.position()};
  in_.accept({"TABLE", "(", "APPEND"});
  in_.expect("(");
  do {
    append.path.push_back(in_.string("the name of a datasource"));
    statement_.tables.push_back({append.path.back()});
  } while (in_.accept(","));
  in_.expect(")");
  in_.expect(")");
  return append;
}

ast::Source Grammar::unnest() {
  ast::Source unnest{.kind = ast::Source::Kind::Unnest, .position = in_.position()};
  in_.accept({"UNNEST", "("});
  unnest.expression = expression();
  if (in_.at(",")) {
    in_.unsupported("UNNEST of several arrays");
  }
  in_.expect(")");
  if (in_.at({"WITH", "ORDINALITY"})) {
    in_.unsupported("WITH ORDINALITY");
  }
  return unnest;
}

std::vector<std::string> Grammar::columnNames() {
  std::vector<std::string> names;
  in_.expect("(");
  do {
    names.push_back(in_.name("the name of a column"));
  } while (in_.accept(","));
  in_.expect(")");
  return names;
}

}  // namespace henge::sql::syntax
