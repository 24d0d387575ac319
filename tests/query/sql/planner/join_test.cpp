#include "tests/query/sql/querying.hpp"

namespace henge::test {
namespace {

TEST_CASE("Each kind of join keeps its own unmatched rows") {
  auto db = sampleDatabase();
  const auto joined = [&](std::string_view kind) {
    return db.rows(
        fmt::format("SELECT city, COUNT(s.__time), COUNT(*) FROM sales s {} JOIN shops p ON s.shop = p.shop "
                    "GROUP BY 1",
                    kind));
  };
  CHECK(joined("INNER") == "Oslo 3 3 | Rome 2 2");
  CHECK(joined("LEFT") == "null 1 1 | Oslo 3 3 | Rome 2 2");
  CHECK(joined("RIGHT") == "Cork 0 1 | Oslo 3 3 | Rome 2 2");
  CHECK(joined("FULL OUTER") == "null 1 1 | Cork 0 1 | Oslo 3 3 | Rome 2 2");
  CHECK(db.rows("SELECT COUNT(*) FROM sales CROSS JOIN shops") == "18");
  CHECK(
      db.rows(
          "SELECT v, SUM(units) FROM sales, shops, lookup.regions WHERE sales.shop = shops.shop AND k = city "
          "GROUP BY 1") == "cold 7 | warm 6");
}

TEST_CASE("ON takes any condition") {
  auto db = sampleDatabase();
  CHECK(db.rows("SELECT p.shop, units FROM shops p LEFT JOIN sales s ON s.shop = p.shop AND units > 3 ORDER "
                "BY 1") == "north 4 | south 5 | west null");
  CHECK(db.rows("SELECT a.city, b.city FROM shops a JOIN shops b ON a.city < b.city ORDER BY 1, 2") ==
        "Cork Oslo | Cork Rome | Oslo Rome");
  CHECK(db.rows("SELECT COUNT(*) FROM sales a JOIN sales b ON a.shop IS NOT DISTINCT FROM b.shop") == "14");
  CHECK(db.rows("SELECT city FROM shops p JOIN sales s ON s.shop = p.shop AND units = (SELECT MAX(units) "
                "FROM sales)") == "Rome");
}

TEST_CASE("What a side computes is null where it has no match") {
  auto db = sampleDatabase();
  CHECK(db.rows("SELECT city, one FROM shops LEFT JOIN (SELECT 1 AS one, 'west' AS s) ON s = shop") ==
        "Oslo null | Rome null | Cork 1");
  CHECK(db.rows(
            "SELECT city, one FROM (SELECT 1 AS one, 'west' AS s) RIGHT JOIN shops ON s = shop ORDER BY 1") ==
        "Cork 1 | Oslo null | Rome null");
}

TEST_CASE("USING and NATURAL give a shared column once") {
  auto db = sampleDatabase();
  CHECK(db.columns("SELECT * FROM (SELECT units, shop FROM sales) NATURAL JOIN shops") ==
        "shop:VARCHAR units:BIGINT __time:TIMESTAMP city:VARCHAR");
  CHECK(db.rows("SELECT DISTINCT shop, s.shop FROM sales s FULL JOIN shops USING (shop)") ==
        "null null | north north | south south | west null");
  CHECK_FAILS(db.rows("SELECT 1 FROM sales JOIN shops USING (city)"), InvalidInput, "on both sides");
}

TEST_CASE("UNNEST repeats a row for each element") {
  auto db = sampleDatabase();
  CHECK(db.rows("SELECT * FROM UNNEST(ARRAY[3, 1]) AS u(n)") == "3 | 1");
  CHECK(db.rows("SELECT title, t FROM posts CROSS JOIN UNNEST(MV_TO_ARRAY(tags)) AS u(t)") ==
        "one a | one b | two b | three null");
  CHECK(db.rows("SELECT n, COUNT(*) FROM sales, UNNEST(ARRAY[units, 1]) AS n WHERE n < 3 GROUP BY 1") ==
        "1 7 | 2 1");
  CHECK_FAILS(db.rows("SELECT * FROM sales, UNNEST(units) u"), InvalidInput, "not BIGINT");
}

}  // namespace
}  // namespace henge::test
