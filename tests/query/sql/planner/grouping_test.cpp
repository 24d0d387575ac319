#include "tests/query/sql/querying.hpp"

namespace henge::test {
namespace {

TEST_CASE("Groups come by key, and ties in ORDER BY too") {
  auto db = sampleDatabase();
  CHECK(db.rows("SELECT shop, SUM(units) FROM sales GROUP BY shop") == "null 2 | north 7 | south 6");
  CHECK(db.rows("SELECT item, shop FROM sales GROUP BY 2, 1 ORDER BY COUNT(*) DESC LIMIT 3") ==
        "tea north | tea null | jam north");
  CHECK(db.rows("SELECT FLOOR(__time TO DAY), COUNT(*) FILTER (WHERE units > 1) FROM sales GROUP BY 1") ==
        "2024-01-01T00:00:00.000Z 1 | 2024-01-02T00:00:00.000Z 3");
  CHECK(db.rows("SELECT COUNT(DISTINCT shop), COUNT(DISTINCT item), COUNT(DISTINCT price) FROM sales") ==
        "2 2 4");
  CHECK(db.rows("SELECT * FROM shops WHERE city = 'Cork' GROUP BY 1, 2, 3") ==
        "2022-01-01T00:00:00.000Z west Cork");
}

TEST_CASE("GROUP BY and HAVING take aliases") {
  auto db = sampleDatabase();
  CHECK(db.rows("SELECT units > 2 AS units, COUNT(*) FROM sales GROUP BY units") ==
        "null 1 | false 2 | true 3");
  CHECK(db.rows("SELECT units / 3 AS units FROM sales GROUP BY units / 3 ORDER BY units / 3 DESC") ==
        "1 | 0 | null");
  CHECK(db.rows("SELECT UPPER(item) || '!' FROM sales GROUP BY UPPER(sales.item)") == "JAM! | TEA!");
  CHECK(db.rows("SELECT shop, SUM(units) AS units FROM sales GROUP BY 1 HAVING units > 6") == "north 7");
  CHECK(db.rows("SELECT shop, SUM(units) AS units FROM sales GROUP BY 1 HAVING MIN(units) = 1") == "south 6");
  CHECK(db.rows("SELECT 'x', COUNT(*) FROM sales WHERE item LIKE 'x' GROUP BY 1").empty());
}

TEST_CASE("A total has a row even without rows") {
  auto db = sampleDatabase();
  CHECK(db.rows("SELECT COUNT(*), SUM(units) FROM sales WHERE units > 9") == "0 null");
  CHECK(db.rows("SELECT COUNT(*) FROM sales WHERE __time < TIMESTAMP '2000-01-01' GROUP BY ()") == "0");
  CHECK(db.rows("SELECT COUNT(*) > 0 FROM (SELECT 1 FROM sales LIMIT 0)") == "false");
  CHECK(db.rows("SELECT 1 FROM sales HAVING COUNT(*) = 6") == "1");
  CHECK(db.rows("SELECT 1 FROM sales HAVING TRUE") == "1");
  CHECK(db.rows("SELECT shop, GROUPING(shop), COUNT(*) FROM sales WHERE units > 9 GROUP BY GROUPING SETS "
                "((), shop, ())") == "null 1 0 | null 1 0");
}

TEST_CASE("Grouping sets come one after another") {
  auto db = sampleDatabase();
  CHECK(db.rows("SELECT shop, GROUPING(shop), COUNT(DISTINCT item) FROM sales GROUP BY ROLLUP(shop)") ==
        "null 0 1 | north 0 2 | south 0 2 | null 1 2");
  CHECK(db.rows("SELECT shop, item, SUM(units) FROM sales WHERE shop = 'south' GROUP BY CUBE(1, 2) "
                "ORDER BY GROUPING(shop, item), 3") ==
        "south tea 1 | south jam 5 | south null 6 | null tea 1 | null jam 5 | null null 6");
  CHECK(db.rows("SELECT UPPER(item) i, AVG(units) FROM sales GROUP BY GROUPING SETS (i, ()) HAVING "
                "GROUPING(i) = 1") == "null 3.0");
  CHECK(db.rows("SELECT item, GROUPING(item) FROM sales GROUP BY item") == "jam 0 | tea 0");
}

TEST_CASE("A condition that stands as a value tests a multi-value row as WHERE does") {
  auto db = sampleDatabase();
  for (const auto* test :
       {"tags = 'a'", "tags <> 'a'", "tags IN ('a', 'b')", "tags NOT IN ('a')", "tags IS NULL",
        "tags IS NOT NULL", "tags = 'a' AND tags = 'b'", "tags BETWEEN 'aa' AND 'ab'", "tags NOT LIKE 'a%'",
        "(tags = 'a') IS NOT TRUE", "tags IS DISTINCT FROM 'a'"}) {
    const auto count = db.rows(fmt::format("SELECT COUNT(*) FROM posts WHERE {}", test));
    CHECK(db.rows(fmt::format(
              "SELECT COUNT(CASE WHEN {0} THEN 1 END), SUM(CASE WHEN {0} THEN 1 ELSE 0 END), "
              "COUNT(DISTINCT CASE WHEN {0} THEN title END), SUM(COALESCE(CAST({0} AS INT), 0)) FROM posts",
              test)) == fmt::format("{0} {0} {0} {0}", count));
  }
  CHECK(db.rows("SELECT tags = 'a', tags IS NULL, CASE tags WHEN 'a' THEN 1 ELSE 0 END FROM posts") ==
        "true false 1 | false false 0 | null true 0");
  CHECK(db.rows("SELECT title FROM (SELECT title, tags <> 'a' AS b FROM posts) WHERE b") == "two");
  CHECK(db.rows("SELECT CASE WHEN tags = 'a' THEN 'y' ELSE 'n' END FROM posts LIMIT 1") == R"(["y","n"])");
}

TEST_CASE("Grouping by a multi-value column gives a group for each value") {
  auto db = sampleDatabase();
  CHECK(db.rows("SELECT tags, COUNT(*) FROM posts GROUP BY 1") == "null 1 | a 1 | b 2");
  CHECK(db.rows("SELECT tags, COUNT(*) FROM posts WHERE tags = 'a' GROUP BY 1") == "a 1 | b 1");
  CHECK(db.rows("SELECT tags, COUNT(*) FROM posts GROUP BY 1 HAVING tags <> 'a'") == "b 2");
  db.settings().groupsMultiValues = false;
  CHECK_FAILS(db.rows("SELECT tags FROM posts GROUP BY 1"), InvalidInput, "groupByEnableMultiValueUnnesting");
}

}  // namespace
}  // namespace henge::test
