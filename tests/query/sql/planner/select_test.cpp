#include "tests/query/sql/querying.hpp"

namespace henge::test {
namespace {

TEST_CASE("SQL names its results as Druid does") {
  const auto db = sampleDatabase();
  CHECK(db.columns("SELECT * FROM shops") == "__time:TIMESTAMP shop:VARCHAR city:VARCHAR");
  CHECK(db.columns("SELECT s.shop, SUM(units), MAX(price) AS top FROM druid.sales s GROUP BY 1") ==
        "shop:VARCHAR EXPR$1:BIGINT top:DOUBLE");
  CHECK(db.columns("SELECT b, a FROM (SELECT shop, units FROM sales) AS t(a, b)") == "b:BIGINT a:VARCHAR");
  CHECK(db.columns("SELECT a.city, * FROM shops a, shops b") ==
        "city:VARCHAR __time:TIMESTAMP shop:VARCHAR city0:VARCHAR "
        "__time0:TIMESTAMP shop0:VARCHAR city1:VARCHAR");
  CHECK(db.columns("SELECT r.*, 1 = 1 FROM shops, lookup.regions r") == "k:VARCHAR v:VARCHAR EXPR$2:BOOLEAN");
}

TEST_CASE("SELECT without grouping keeps stored order") {
  auto db = sampleDatabase();
  CHECK(db.rows("SELECT 1 + 1, 'a'") == "2 a");
  CHECK(db.rows("SELECT 1 WHERE FALSE").empty());
  CHECK(db.rows("SELECT units * 2 FROM sales") == "6 | 2 | null | 10 | 4 | 8");
  CHECK(db.rows("SELECT 7 FROM shops") == "7 | 7 | 7");
  CHECK(db.rows("SELECT sales.units FROM sales WHERE NOT shop = 'north'") == "1 | 5");
  CHECK(db.rows("SELECT units FROM sales LIMIT 2 OFFSET 3") == "5 | 2");
  CHECK(db.rows("SELECT units FROM sales LIMIT 0").empty());
  CHECK(db.rows("SELECT units FROM sales WHERE (shop, item) IN (('north', 'tea'), ('south', 'jam'))") ==
        "3 | 5 | 4");
  CHECK(db.rows("SELECT * FROM (VALUES (1, 'a'), (2.5, NULL)) AS t(n, s)") == "1.0 a | 2.5 null");
}

TEST_CASE("ORDER BY takes ordinals, aliases and any expression") {
  auto db = sampleDatabase();
  CHECK(db.rows("SELECT units FROM sales ORDER BY 1") == "null | 1 | 2 | 3 | 4 | 5");
  CHECK(db.rows("SELECT units FROM sales ORDER BY units DESC") == "5 | 4 | 3 | 2 | 1 | null");
  CHECK(db.rows("SELECT units FROM sales ORDER BY units NULLS LAST LIMIT 2 OFFSET 4") == "5 | null");
  CHECK(db.rows("SELECT units FROM sales ORDER BY units DESC NULLS FIRST LIMIT 2") == "null | 5");
  CHECK(db.rows("SELECT -units AS units FROM sales WHERE units > 2 ORDER BY units") == "-5 | -4 | -3");
  CHECK(db.rows("SELECT -units AS units FROM sales WHERE units > 2 ORDER BY sales.units") == "-3 | -4 | -5");
  CHECK(db.rows("SELECT item FROM sales ORDER BY units * price DESC LIMIT 1") == "tea");
  CHECK(db.rows("SELECT units FROM sales ORDER BY item") == "null | 5 | 3 | 1 | 2 | 4");
  CHECK(db.rows("SELECT units FROM sales ORDER BY __time DESC LIMIT 2") == "4 | 2");
  CHECK(db.rows("SELECT * FROM (SELECT units FROM sales ORDER BY 1 DESC LIMIT 3) ORDER BY 1") == "3 | 4 | 5");
  db.settings().outerLimit = 2;
  CHECK(db.rows("SELECT units FROM sales ORDER BY 1 DESC LIMIT 3") == "5 | 4");
}

TEST_CASE("DISTINCT leaves one of each row") {
  auto db = sampleDatabase();
  CHECK(db.rows("SELECT DISTINCT shop FROM sales") == "null | north | south");
  CHECK(db.rows("SELECT DISTINCT UPPER(item) i, 1 FROM sales ORDER BY i DESC") == "TEA 1 | JAM 1");
  CHECK(db.rows("SELECT DISTINCT item FROM sales ORDER BY SUBSTRING(item, 3)") == "tea | jam");
  CHECK(db.rows("SELECT DISTINCT COUNT(*) FROM sales GROUP BY shop, item") == "1 | 2");
  CHECK_FAILS(db.rows("SELECT DISTINCT shop FROM sales ORDER BY units"), InvalidInput, "With DISTINCT");
}

TEST_CASE("WITH names a query, which may be used twice and hides a table") {
  auto db = sampleDatabase();
  CHECK(db.rows(
            "WITH t(s, n) AS (SELECT shop, SUM(units) FROM sales GROUP BY 1), u AS (SELECT MAX(n) m FROM t) "
            "SELECT s FROM t, u WHERE n = m") == "north");
  CHECK(db.rows("WITH sales AS (SELECT units FROM sales WHERE units > 4) SELECT * FROM sales") == "5");
  CHECK(db.rows("WITH sales AS (SELECT 1) SELECT COUNT(*) FROM druid.sales") == "6");
}

TEST_CASE("Set operations convert their parts to one type") {
  auto db = sampleDatabase();
  CHECK(db.rows("SELECT 1 UNION ALL SELECT 2.5 UNION ALL SELECT NULL") == "1.0 | 2.5 | null");
  CHECK(db.rows("SELECT COUNT(*) FROM sales UNION ALL SELECT COUNT(*) FROM shops ORDER BY 1") == "3 | 6");
  CHECK(db.rows("SELECT shop, COUNT(*) FROM (SELECT shop FROM sales UNION ALL SELECT shop FROM shops) GROUP "
                "BY 1") == "null 1 | north 4 | south 3 | west 1");
  CHECK(db.rows("SELECT shop FROM sales UNION SELECT shop FROM shops") == "null | north | south | west");
  CHECK(db.rows("SELECT shop FROM sales EXCEPT SELECT shop FROM shops") == "null");
  CHECK(db.rows("SELECT shop FROM sales INTERSECT SELECT NULL") == "null");
  CHECK(db.rows("SELECT COUNT(city), COUNT(units), COUNT(*) FROM TABLE(APPEND('sales', 'shops'))") ==
        "3 5 9");
  CHECK_FAILS(db.rows("SELECT 1 UNION ALL SELECT 1, 2"), InvalidInput, "has 2 columns");
}

TEST_CASE("A column is of one type whatever its segments hold") {
  Database db({{"t",
                {tableOf("x:LONG $0:LONG", R"(["2020", 10, 1], ["2021", 9, 2])"),
                 tableOf("x:STRING", R"(["2022", "a"])"), tableOf("y:LONG", R"(["2023", 5])")}}});
  CHECK(db.rows("SELECT x || '!' FROM t ORDER BY x") == "null | 10! | 9! | a!");
  CHECK(db.rows(R"(SELECT "$0" + 1, "$0" FROM t ORDER BY 1 DESC LIMIT 2)") == "3 2 | 2 1");
  CHECK(db.rows(R"(SELECT b."$0" + 1 FROM t a JOIN t b ON a.__time = b.__time ORDER BY 1)") ==
        "null | null | 2 | 3");
}

TEST_CASE("Parameters stand wherever a constant can") {
  auto db = sampleDatabase();
  const sql::Typed two{Expr::literal(std::int64_t{2}), {sql::TypeKind::Bigint}};
  const sql::Typed text{Expr::literal("2"), {sql::TypeKind::Varchar}};
  CHECK(db.rows("SELECT units FROM sales WHERE units > ? LIMIT ?", {text, text}) == "3 | 5");
  CHECK(db.rows("SELECT units / ?, COUNT(*) FROM sales GROUP BY units / ?", {two, two}) ==
        "null 1 | 0 1 | 1 2 | 2 2");
  CHECK_FAILS(db.rows("SELECT ?, ?", {two}), InvalidInput, "No value is bound to parameter 2");

  std::string types;
  for (const auto& type :
       db.describe("SELECT ? FROM sales WHERE __time > ? AND ? < price LIMIT ?").parameterTypes) {
    types += nameOf(type) + ' ';
  }
  CHECK(types == "VARCHAR TIMESTAMP DOUBLE BIGINT ");
}

}  // namespace
}  // namespace henge::test
