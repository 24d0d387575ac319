#include "tests/query/sql/querying.hpp"

namespace henge::test {
namespace {

TEST_CASE("IN of a subquery has three values") {
  auto db = sampleDatabase();
  CHECK(db.rows("SELECT city FROM shops WHERE shop IN (SELECT shop FROM sales)") == "Oslo | Rome");
  CHECK(db.rows("SELECT city FROM shops WHERE shop NOT IN (SELECT shop FROM sales)").empty());
  CHECK(db.rows("SELECT city FROM shops WHERE shop NOT IN (SELECT shop FROM sales WHERE units > 2)") ==
        "Cork");
  CHECK(db.rows("SELECT shop IN (SELECT shop FROM sales) FROM shops") == "true | true | null");
  CHECK(db.rows("SELECT NULL IN (SELECT shop FROM sales WHERE FALSE)") == "false");
  CHECK(
      db.rows(
          "SELECT units FROM sales WHERE (shop, units) IN (SELECT shop, MAX(units) FROM sales GROUP BY 1)") ==
      "5 | 4");
  CHECK_FAILS(db.rows("SELECT 1 IN (SELECT 1, 2)"), InvalidInput, "a subquery of 2 columns");
}

TEST_CASE("A subquery stands for its one value") {
  auto db = sampleDatabase();
  CHECK(db.rows("SELECT units FROM sales WHERE units > (SELECT AVG(units) FROM sales)") == "5 | 4");
  CHECK(db.rows("SELECT item, 60 * COUNT(*) / (SELECT COUNT(*) FROM sales) FROM sales GROUP BY 1") ==
        "jam 20 | tea 40");
  CHECK(db.rows("SELECT item FROM sales GROUP BY 1 HAVING COUNT(*) > (SELECT COUNT(*) FROM shops)") == "tea");
  CHECK(db.rows("SELECT SUM(units - (SELECT MIN(units) FROM sales)) FROM sales") == "10");
  CHECK(db.rows("SELECT (SELECT city FROM shops WHERE shop = 'east')") == "null");
  CHECK_FAILS(db.rows("SELECT (SELECT city FROM shops)"), InvalidInput, "more than one row");
  CHECK_FAILS(db.rows("SELECT (SELECT * FROM shops)"), InvalidInput, "one column, not 3");
}

TEST_CASE("A subquery's WHERE can read the outer row") {
  auto db = sampleDatabase();
  CHECK(db.rows(
            "SELECT city FROM shops p WHERE NOT EXISTS (SELECT * FROM sales WHERE shop = p.shop LIMIT 1)") ==
        "Cork");
  CHECK(db.rows("SELECT units FROM sales a WHERE EXISTS (SELECT 1 FROM sales WHERE shop = a.shop AND units > "
                "a.units)") == "3 | 1");
  CHECK(db.rows("SELECT (SELECT COUNT(*) + 1 FROM sales WHERE shop = p.shop), "
                "(SELECT SUM(units) FROM sales WHERE p.shop = shop) FROM shops p") == "4 7 | 3 6 | 1 null");
  CHECK(db.rows("SELECT (SELECT city FROM shops WHERE shop = s.shop), COUNT(*) FROM sales s GROUP BY shop") ==
        "null 1 | Oslo 3 | Rome 2");
  CHECK(db.rows("SELECT 5 IN (SELECT units FROM sales WHERE shop = p.shop) FROM shops p") ==
        "null | true | false");
  CHECK(db.rows(
            "SELECT (SELECT DISTINCT price FROM sales WHERE shop = p.shop AND item = 'tea') FROM shops p") ==
        "2.5 | 3.0 | null");
  CHECK(db.rows("SELECT city FROM shops p WHERE EXISTS "
                "(SELECT 1 FROM sales WHERE shop = p.shop GROUP BY item HAVING COUNT(*) > 1)") == "Oslo");
}

TEST_CASE("Correlations that cannot be one join are refused by name") {
  auto db = sampleDatabase();
  const auto inner = [&](std::string_view query) {
    return db.rows(fmt::format("SELECT ({}) FROM shops p", query));
  };
  CHECK_FAILS(inner("SELECT city FROM sales"), InvalidInput, "only in its own WHERE");
  CHECK_FAILS(inner("SELECT units FROM sales WHERE shop = p.shop LIMIT 1"), InvalidInput, "LIMIT");
  CHECK_FAILS(inner("SELECT COUNT(*) FROM sales WHERE shop < p.shop"), InvalidInput, "only by equalities");
  CHECK_FAILS(inner("SELECT RANK() OVER () FROM sales WHERE shop = p.shop"), InvalidInput,
              "Window functions");
  CHECK_FAILS(inner("SELECT 1 FROM sales WHERE city IN (SELECT title FROM posts)"), InvalidInput,
              "another subquery");
  CHECK_FAILS(inner("SELECT 1 FROM sales WHERE EXISTS (SELECT 1 FROM posts WHERE title = city)"),
              InvalidInput, "right around it");
}

}  // namespace
}  // namespace henge::test
