#include "tests/query/sql/querying.hpp"

namespace henge::test {
namespace {

TEST_CASE("SQL windows rank and shift rows") {
  auto db = sampleDatabase();
  CHECK(db.rows("SELECT ROW_NUMBER() OVER (), units FROM sales LIMIT 3") == "1 3 | 2 1 | 3 null");
  CHECK(db.rows("SELECT RANK() OVER w, DENSE_RANK() OVER w, NTILE(4) OVER w FROM sales WINDOW w AS (ORDER BY "
                "shop)") == "1 1 1 | 2 2 1 | 2 2 2 | 2 2 2 | 5 3 3 | 5 3 4");
  CHECK(db.rows("SELECT LAG(units, 1, 0.5) OVER (w ORDER BY __time), LEAD(item) OVER (w ORDER BY __time) "
                "FROM sales "
                "WHERE shop = 'north' WINDOW w AS (PARTITION BY shop)") == "0.5 jam | 3.0 tea | null null");
  CHECK(db.rows("SELECT units FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY item ORDER BY units DESC) n "
                "FROM sales) "
                "WHERE n = 1") == "5 | 4");
  CHECK(
      db.rows(
          "SELECT RANK() OVER (ORDER BY city) IN (SELECT units - 2 FROM sales WHERE units > 3) FROM shops") ==
      "false | true | true");
}

TEST_CASE("A default that is text takes the type of what is shifted") {
  CHECK(sampleDatabase().rows("SELECT LAG(price, 1, '0') OVER () FROM sales LIMIT 2") == "0.0 | 2.5");
}

TEST_CASE("SQL windows aggregate over frames") {
  auto db = sampleDatabase();
  const auto sums = [&](std::string_view window) {
    return db.rows(fmt::format("SELECT SUM(units) OVER ({}) FROM sales ORDER BY __time", window));
  };
  CHECK(sums("") == "15 | 15 | 15 | 15 | 15 | 15");
  CHECK(sums("ORDER BY item") == "15 | 15 | 5 | 5 | 15 | 15");
  CHECK(sums("ORDER BY __time ROWS 1 PRECEDING") == "3 | 4 | 1 | 5 | 7 | 6");
  CHECK(sums("ORDER BY units RANGE BETWEEN CURRENT ROW AND 1 FOLLOWING") == "7 | 3 | null | 5 | 5 | 9");
  CHECK(sums("ORDER BY __time RANGE INTERVAL '2' HOUR PRECEDING") == "3 | 4 | 4 | 5 | 7 | 11");
  CHECK(db.rows("SELECT item, 100 * SUM(units) / SUM(SUM(units)) OVER () FROM sales GROUP BY 1") ==
        "jam 33 | tea 66");
  CHECK(db.rows(
            "SELECT DISTINCT AVG(units) OVER (PARTITION BY item), COUNT(DISTINCT shop) OVER () FROM sales") ==
        "2.5 2 | 5.0 2");
}

TEST_CASE("A misplaced or malformed window is named") {
  auto db = sampleDatabase();
  CHECK_FAILS(db.rows("SELECT RANK() FROM sales"), InvalidInput, "needs an OVER");
  CHECK_FAILS(db.rows("SELECT 1 FROM sales WHERE RANK() OVER () = 1"), InvalidInput, "not allowed in WHERE");
  CHECK_FAILS(db.rows("SELECT SUM(RANK() OVER ()) OVER () FROM sales"), InvalidInput,
              "another window function");
  CHECK_FAILS(db.rows("SELECT RANK() OVER () r FROM sales GROUP BY item HAVING r = 1"), InvalidInput,
              "HAVING cannot");
  CHECK_FAILS(db.rows("SELECT RANK() OVER w FROM sales"), InvalidInput, "Window 'w' not found");
  CHECK_FAILS(db.rows("SELECT NTILE(0) OVER () FROM sales"), InvalidInput, "at least 1");
  CHECK_FAILS(db.rows("SELECT LAG(units, units) OVER () FROM sales"), InvalidInput, "constant whole number");
  CHECK_FAILS(db.rows("SELECT COUNT(*) OVER (ORDER BY item RANGE 1 PRECEDING) FROM sales"), InvalidInput,
              "one number or time");
  CHECK_FAILS(db.rows("SELECT UPPER(item) OVER () FROM sales"), InvalidInput, "takes no OVER");
}

}  // namespace
}  // namespace henge::test
