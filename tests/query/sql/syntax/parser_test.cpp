#include "query/sql/syntax/parser.hpp"

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include "query/sql/syntax/limits.hpp"

namespace henge::test {
namespace {

namespace ast = sql::ast;
using sql::parseStatement;

const ast::Select& selectOf(const ast::Statement& statement) {
  return std::get<ast::Select>(statement.query->body);
}

/// A call is in parentheses with its name first. A literal that is no integer or string has its type.
std::string treeOf(const ast::Node& node) {
  using enum ast::Node::Kind;
  const std::string value =
      isNull(node.value) ? "" : std::get<std::string>(convert(node.value, ValueType::String));
  std::string head = node.name;
  switch (node.kind) {
    case Literal:
      if (node.type.kind == sql::TypeKind::Varchar) {
        return "'" + value + "'";
      }
      return node.type.kind == sql::TypeKind::Integer ? value : value + ":" + nameOf(node.type);
    case Name:
    case Star:
      return fmt::format("{}{}", fmt::join(node.path, "/"), node.kind == Star ? "*" : "");
    case Parameter:
      return "?" + value;
    case Cast:
      head = nameOf(node.type);
      break;
    case Scalar:
    case Exists:
      return node.kind == Scalar ? "query" : "exists";
    case InQuery:
      head = "in query";
      break;
    case Call:
      break;
  }
  for (const ast::Node& argument : node.arguments) {
    head += " " + treeOf(argument);
  }
  return "(" + head + ")";
}

using TextPairs = std::initializer_list<std::pair<std::string, std::string>>;

void checkTrees(TextPairs cases) {
  for (const auto& [text, tree] : cases) {
    CAPTURE(text);
    CHECK(treeOf(selectOf(parseStatement("SELECT " + text)).items.at(0).value) == tree);
  }
}

void checkRefusals(TextPairs cases) {
  for (const auto& [text, message] : cases) {
    CAPTURE(text.substr(0, 100));
    CHECK_THROWS_WITH(parseStatement(text), Catch::Contains(message));
  }
}

std::string times(std::size_t count, std::string_view text) {
  return fmt::format("{}", fmt::join(std::vector(count, text), ""));
}

TEST_CASE("SQL's literals and names are read") {
  checkTrees({{"-9223372036854775808", "-9223372036854775808:BIGINT"},
              {"9223372036854775808", "9.223372036854776E18:DECIMAL"},
              {".5 + 1. + 1e3", "(+ (+ 0.5:DECIMAL 1.0:DECIMAL) 1000.0:DOUBLE)"},
              {"'it''s \\'", "'it's \\'"},
              {"'a'\n'b'", "'ab'"},
              {R"(U&'fo\00F6 \+01F600 \D83D\DE00 \\')", "'foö 😀 😀 \\'"},
              {"u&'!0041' UESCAPE '!' || _UTF16'b'", "(|| 'A' 'b')"},
              {R"(t."My ""own"" name".from)", R"(t/My "own" name/from)"},
              {"größe", "größe"},
              {"true = null", "(= 1:BOOLEAN :NULL)"},
              {"? + ?", "(+ ?0 ?1)"},
              {"t.*", "t*"},
              {"{ts '2000-01-01'} > date '1999-01-01'", "(> (TIMESTAMP '2000-01-01') (DATE '1999-01-01'))"}});
}

TEST_CASE("SQL's intervals are read in all their forms") {
  checkTrees({{"INTERVAL '1 02:03' DAY TO MINUTE", "93780000:INTERVAL_DAY_SECOND"},
              {"INTERVAL '-1:01.5' MINUTE(2) TO SECOND(3)", "-61500:INTERVAL_DAY_SECOND"},
              {"INTERVAL -'1-2' YEAR TO MONTH", "-14:INTERVAL_YEAR_MONTH"},
              {"interval 2 weeks", "1209600000:INTERVAL_DAY_SECOND"},
              {"INTERVAL '2' QUARTER", "6:INTERVAL_YEAR_MONTH"},
              {"INTERVAL ? SECOND", "(* ?0 1000:INTERVAL_DAY_SECOND)"},
              {"interval - 1", "(- interval 1)"}});
  checkRefusals({{"SELECT INTERVAL '1 24' DAY TO HOUR", "[1 24] is not an interval of DAY TO HOUR"},
                 {"SELECT INTERVAL '99999999999999' WEEK", "is not an interval of WEEK"},
                 {"SELECT INTERVAL '1' MONTH TO DAY", "cannot be of MONTH TO DAY"},
                 {"SELECT INTERVAL '1 day'", "the unit of the interval"}});
}

TEST_CASE("SQL's operators bind as in Calcite") {
  checkTrees({{"1 - 2 * -a - +3", "(- (- 1 (* 2 (- a))) 3)"},
              {"a OR b AND NOT c != d AND e OR f", "(OR a (AND b (NOT (<> c d)) e) f)"},
              {"a = b IS NOT TRUE", "(IS NOT TRUE (= a b))"},
              {"a IS NOT DISTINCT FROM b + 1", "(IS NOT DISTINCT FROM a (+ b 1))"},
              {"a NOT BETWEEN 1 AND 2 AND b", "(AND (NOT (BETWEEN a 1 2)) b)"},
              {"a LIKE b || '%' ESCAPE '!'", "(LIKE a (|| b '%') '!')"},
              {"a IN (1) OR a NOT IN (2, 3)", "(OR (IN a 1) (NOT (IN a 2 3)))"},
              {"(a, b) IN ((1, 2))", "(IN (ROW a b) (ROW 1 2))"},
              {"(a, b) IN ((SELECT 1, 2) UNION (SELECT 3, 4))", "(in query a b)"},
              {"((SELECT 1) + 1) = 2 OR NOT EXISTS (SELECT 1)", "(OR (= (+ query 1) 2) (NOT exists))"},
              {"ARRAY[1, 2][1]", "(ITEM (ARRAY 1 2) 1)"}});
}

TEST_CASE("SQL's special forms become calls") {
  checkTrees(
      {{"CASE WHEN a THEN 1 END", "(CASE a 1 :NULL)"},
       {"CASE a WHEN 1 THEN 2 ELSE 3 END", "(CASE OF a 1 2 3)"},
       {"CAST(a AS long) + CAST(b AS DECIMAL(10, 2))", "(+ (BIGINT a) (DECIMAL b))"},
       {"CAST(a AS VARCHAR(5) ARRAY)", "(ARRAY a)"},
       {"extract(year FROM a)", "(EXTRACT YEAR:SYMBOL a)"},
       {"ceiling(a TO day)", "(CEIL a DAY:SYMBOL)"},
       {"{fn TIMESTAMPADD(SQL_TSI_DAY, 1, CURRENT_DATE)}", "(TIMESTAMPADD DAY:SYMBOL 1 (CURRENT_DATE))"},
       {"TRIM(a)", "(TRIM BOTH:SYMBOL ' ' a)"},
       {"TRIM(LEADING 'x' FROM a)", "(TRIM LEADING:SYMBOL 'x' a)"},
       {"POSITION('x' IN a FROM 2)", "(POSITION 'x' a 2)"},
       {"SUBSTRING(a FROM 1 FOR 2)", "(SUBSTRING a 1 2)"},
       {"count(*)", "(COUNT *)"}});
}

TEST_CASE("Most of SQL's keywords may be names") {
  const std::string word =
      GENERATE("user", "value", "values", "count", "time", "timestamp", "date", "year", "day", "language",
               "left", "end", "group", "order", "limit", "offset", "interval", "table", "filter", "window",
               "rows", "position", "array", "cube");
  const auto statement = parseStatement(fmt::format(
      "SELECT {0}, MAX({0}) AS {0}, 1 {0} FROM {0} WHERE ({0}) > 1 GROUP BY {0} ORDER BY {0} LIMIT 1", word));
  CHECK(treeOf(selectOf(statement).items.at(0).value) == word);
  CHECK(selectOf(statement).items.at(2).alias == word);
  CHECK(statement.query->limit);
}

TEST_CASE("A statement has settings, comments and semicolons around its query") {
  const auto statement = parseStatement(
      "\xEF\xBB\xBFSET a = -1; set b = ARRAY['x'];\r\n-- one\r\nEXPLAIN PLAN FOR /* é */ WITH w (c) AS "
      "(VALUES 1, 2) "
      "SELECT ? FROM w, druid.t, TABLE(APPEND('u', 'v')) OFFSET 2 ROWS FETCH FIRST ROW ONLY;; -- two");
  CHECK(treeOf(statement.assignments.at(0).value) == "-1");
  CHECK(statement.assignments.at(1).name == "b");
  CHECK(statement.explains);
  CHECK(statement.query->position.line == 3);
  CHECK(statement.query->position.column == 26);
  CHECK(std::get<ast::Rows>(statement.query->with.at(0).query->body).rows.size() == 2);
  CHECK(statement.tables == std::vector<std::vector<std::string>>{{"druid", "t"}, {"u"}, {"v"}});
  CHECK(statement.parameters.size() == 1);
  CHECK(treeOf(*statement.query->limit) + treeOf(*statement.query->offset) == "12");
}

TEST_CASE("Joins nest to the left") {
  const auto statement = parseStatement(
      "SELECT * FROM a LEFT OUTER JOIN ((SELECT 1) UNION ALL SELECT 2) b USING (k) "
      "FULL JOIN (c NATURAL JOIN d) ON TRUE CROSS JOIN UNNEST(x) AS u (v)");
  const ast::Source& cross = *selectOf(statement).from;
  CHECK(cross.sides.at(1).alias.columns == std::vector<std::string>{"v"});
  const ast::Source& full = cross.sides.at(0);
  CHECK((full.keepsLeft && full.keepsRight && full.expression && full.sides.at(1).isNatural));
  const ast::Source& left = full.sides.at(0);
  CHECK((left.keepsLeft && !left.keepsRight && left.sides.at(0).alias.name.empty()));
  CHECK(std::get<ast::SetOperation>(left.sides.at(1).query->body).parts.size() == 2);
}

TEST_CASE("INTERSECT binds tighter than UNION, and ORDER BY is of the whole") {
  const auto statement = parseStatement(
      "SELECT 1 UNION ALL SELECT 2 INTERSECT SELECT 3 UNION ALL SELECT 4 ORDER BY 1 DESC NULLS LAST");
  const auto& parts = std::get<ast::SetOperation>(statement.query->body).parts;
  REQUIRE(parts.size() == 3);
  CHECK(std::get<ast::SetOperation>(parts[1]->body).kind == ast::SetOperation::Kind::Intersect);
  CHECK(statement.query->orderBy.at(0).descending);
  CHECK(statement.query->orderBy.at(0).nullsFirst == false);
}

TEST_CASE("Grouping sets are written out") {
  using Sets = std::vector<std::vector<std::size_t>>;
  const auto setsOf = [](const std::string& text) {
    return selectOf(parseStatement("SELECT 1 FROM t GROUP BY " + text)).groupBy->sets;
  };
  CHECK(setsOf("()") == Sets(1));
  CHECK(setsOf("(a + 1) * 2, (b, c)") == Sets{{0, 1, 2}});
  CHECK(setsOf("a, ROLLUP(b, (c, d))") == Sets{{0, 1, 2, 3}, {0, 1}, {0}});
  CHECK(setsOf("CUBE(a, b)") == Sets{{0, 1}, {0}, {1}, {}});
  CHECK(setsOf("GROUPING SETS ((a, b), (), ROLLUP(a))") == Sets{{0, 1}, {}, {2}, {}});
}

TEST_CASE("A call may have a filter and a window") {
  const auto statement = parseStatement(
      "SELECT SUM(DISTINCT a) FILTER (WHERE b) OVER (w ORDER BY c ROWS BETWEEN 2 PRECEDING AND UNBOUNDED "
      "FOLLOWING), LAG(a) IGNORE NULLS OVER w FROM t WINDOW w AS (PARTITION BY d, e)");
  const ast::Select& select = selectOf(statement);
  const ast::Node& sum = select.items.at(0).value;
  CHECK((sum.distinct && sum.filter && sum.over->base == "w" && sum.over->frame->countsRows));
  CHECK(treeOf(sum.over->frame->start.offset) == "2");
  CHECK(sum.over->frame->end.kind == ast::FrameEdge::Kind::UnboundedFollowing);
  CHECK(select.items.at(1).value.ignoresNulls);
  CHECK(select.windows.at(0).second.partitionBy.size() == 2);
}

TEST_CASE("A syntax error has its place and its cause") {
  checkRefusals({{"SELECT a,\r\n  FROM t", "token [FROM]: expected an expression (line [2], column [3])"},
                 {"", "ends too early: expected a query"},
                 {"SELECT 'a", "string is never closed with ['] (line [1], column [8])"},
                 {"SELECT 1 /* a", "comment is never closed"},
                 {"SELECT ‘a’", "typographic quote"},
                 {"SELECT `a`", "backtick"},
                 {"SELECT\u00A01", "non-breaking"},
                 {"SELECT \u200B1", "invisible character (U+200B)"},
                 {"SELECT \xFF", "not valid UTF-8"},
                 {"SELECT 0x1F", "runs into a word"},
                 {"SELECT 1e999", "out of range"},
                 {"SELECT U&'\\00'", "four hexadecimal digits"},
                 {"SELECT 1 AS 'a'", "double quotes"},
                 {"SELECT * FROM my-table", "hyphen"},
                 {"SELECT * FROM a JOIN b", "[ON] or [USING]"},
                 {"SELECT 1 LIMIT -1", "not negative"},
                 {"SELECT 1; SELECT 2", "one query"},
                 {"SET a = b; SELECT 1", "SET takes"}});
}

TEST_CASE("SQL that is not run is refused by name") {
  checkRefusals({{"update t set a = 1", "UPDATE is not supported"},
                 {"EXPLAIN PLAN FOR DELETE FROM t", "DELETE is not supported"},
                 {"WITH RECURSIVE r AS (SELECT 1) SELECT 1", "WITH RECURSIVE is not"},
                 {"SELECT * FROM t, LATERAL (SELECT 1)", "LATERAL is not"},
                 {"SELECT a NOT SIMILAR TO 'b'", "SIMILAR TO is not"},
                 {"SELECT * FROM t PIVOT (SUM(a) FOR b IN (1))", "PIVOT is not"},
                 {"SELECT * FROM TABLE(TUMBLE('a'))", "TUMBLE is not"},
                 {"SELECT a::int", "CAST(x AS type)"},
                 {"SELECT ARRAY_AGG(a ORDER BY b)", "ORDER BY among"}});
}

TEST_CASE("A statement past a limit is refused, however it gets there") {
  std::string chained = "WITH t AS (SELECT 1)";
  std::string doubled = chained;
  chained += times(150, ", t AS (SELECT * FROM t)");
  doubled += times(30, ", t AS (SELECT * FROM t, t)");
  checkRefusals({{"SELECT " + times(50'000, "("), "nested deeper"},
                 {times(50'000, "("), "nested deeper"},
                 {"SELECT * FROM " + times(50'000, "("), "nested deeper"},
                 {"SELECT " + times(50'000, "NOT "), "nested deeper"},
                 {"SELECT 1" + times(300, "+1"), "nested deeper"},
                 {"SELECT a" + times(300, "[1]"), "nested deeper"},
                 {"SELECT ((1" + times(2, times(150, "+1") + ")"), "nested deeper"},
                 {"SELECT * FROM t" + times(300, ",t"), "nested deeper"},
                 {"SELECT 1" + times(300, " UNION SELECT 1"), "nested deeper"},
                 {chained + " SELECT 1", "nested deeper"},
                 {doubled + " SELECT 1", "more terms"},
                 {"SELECT 1 GROUP BY CUBE(a" + times(12, ",a") + ")", "more grouping sets"},
                 {"SELECT 1 GROUP BY a" + times(sql::kMaxGroupingKeys, ",a"), "more keys"},
                 {times(9, std::string(sql::kMaxStatementBytes / 8, ' ')), "longer than"}});
}

TEST_CASE("Long lists are within the limits") {
  const auto statement =
      parseStatement("SELECT a IN (1" + times(99'999, ",1") + "), a=1" + times(9999, " OR a=1"));
  CHECK(selectOf(statement).items.at(0).value.arguments.size() == 100'001);
  CHECK(selectOf(statement).items.at(1).value.arguments.size() == 10'000);
}

}  // namespace
}  // namespace henge::test
