#include "tests/query/sql/querying.hpp"

namespace henge::test {
namespace {

TEST_CASE("An unknown name is placed, and the nearest suggested") {
  auto db = sampleDatabase();
  CHECK_FAILS(db.rows("SELECT shop,\n  untis FROM sales"), InvalidInput,
              "Column 'untis' not found in any table; did you mean 'units'? (line [2], column [3])");
  CHECK_FAILS(db.rows("SELECT s.CITY FROM shops s"), InvalidInput, "in table 's'; did you mean 'city'?");
  CHECK_FAILS(db.rows(R"(SELECT 1 FROM sales WHERE item = "coffee")"), InvalidInput, "single quotes");
  CHECK_FAILS(db.rows("SELECT time FROM sales"), InvalidInput, "did you mean '__time'?");
  CHECK_FAILS(db.rows("SELECT SUM(units) total FROM sales ORDER BY totl"), InvalidInput,
              "did you mean 'total'?");
  CHECK_FAILS(db.rows("SELECT * FROM Sales"), InvalidInput,
              "Object 'Sales' not found; did you mean 'sales'?");
  CHECK_FAILS(db.rows("SELECT * FROM lookup.region"), InvalidInput,
              "within 'lookup'; did you mean 'regions'?");
  CHECK_FAILS(db.rows("SELECT * FROM lookups.regions"), InvalidInput, "did you mean 'lookup'?");
  CHECK_FAILS(db.rows("SELECT sale.* FROM sales"), InvalidInput,
              "Table 'sale' not found; did you mean 'sales'?");
  CHECK_FAILS(db.rows("SELECT time_flor(__time, 'P1D') FROM sales"), InvalidInput,
              "did you mean 'TIME_FLOOR'? (line [1], column [8])");
  CHECK_FAILS(db.rows("SELECT rownumber() OVER () FROM sales"), InvalidInput, "did you mean 'ROW_NUMBER'?");
}

TEST_CASE("A construct out of place is named") {
  auto db = sampleDatabase();
  CHECK_FAILS(db.rows("SELECT shop FROM sales, shops"), InvalidInput, "in both 'sales' and 'shops'");
  CHECK_FAILS(db.rows("SELECT item, COUNT(*) FROM sales GROUP BY shop"), InvalidInput,
              "'item' is not being grouped");
  CHECK_FAILS(db.rows("SELECT 1 FROM sales WHERE SUM(units) > 1"), InvalidInput,
              "SUM is not allowed in WHERE");
  CHECK_FAILS(db.rows("SELECT SUM(MAX(units)) FROM sales"), InvalidInput, "another aggregate function");
  CHECK_FAILS(db.rows("SELECT COUNT(*) FROM sales GROUP BY 1"), InvalidInput, "not allowed in GROUP BY");
  CHECK_FAILS(db.rows("SELECT shop FROM sales ORDER BY 2"), InvalidInput, "Ordinal 2 is out of range");
  CHECK_FAILS(db.rows("SELECT GROUPING(item) FROM sales GROUP BY shop"), InvalidInput, "must be a key");
  CHECK_FAILS(db.rows("SELECT *"), InvalidInput, "needs a FROM");
  CHECK_FAILS(db.rows("SELECT 1 FROM sales WHERE REGEXP_LIKE(item, '(')"), InvalidInput, "column [27]");
}

TEST_CASE("Lookups, foreign constructs and multi-value keys are named") {
  auto db = sampleDatabase();
  CHECK_FAILS(db.rows("SELECT LOOKUP(city, 'region') FROM shops"), InvalidInput,
              "did you mean 'regions'? (line [1], column [21])");
  CHECK_FAILS(db.rows("SELECT CURRENT_TIME"), InvalidInput, "CURRENT_TIMESTAMP serves");
  CHECK_FAILS(db.rows("SELECT shop FROM sales GROUP BY ALL"), InvalidInput, "GROUP BY ALL is not supported");
  CHECK_FAILS(db.rows("SELECT 1 FROM posts WHERE tags IN (SELECT 'a')"), InvalidInput, "compares [tags]");
}

TEST_CASE("A list past its limit is refused") {
  auto db = sampleDatabase();
  std::string list = "1";
  for (int item = 0; item < 4096; ++item) {
    list += ", 1";
  }
  for (const auto* before :
       {"SELECT (SELECT ", "(SELECT 1 ORDER BY ", "VALUES (", "SELECT RANK() OVER (PARTITION BY "}) {
    CHECK_FAILS(db.rows(before + list + ")"), InvalidInput, "has 4097 items");
  }
}

TEST_CASE("A statement that grows when written out is refused or kept small") {
  auto db = sampleDatabase();
  std::string doubling = "SELECT units AS n FROM sales";
  for (int level = 0; level < 40; ++level) {
    doubling = fmt::format("SELECT n + n AS n FROM ({})", doubling);
  }
  CHECK(db.rows(doubling + " LIMIT 1") == std::to_string(std::int64_t{3} << 40));

  std::string joining = "WITH t0 AS (SELECT 1 AS n)";
  for (int level = 1; level <= 9; ++level) {
    joining += fmt::format(", t{0} AS (SELECT a.n FROM t{1} a, t{1} b)", level, level - 1);
  }
  CHECK_FAILS(db.rows(joining + " SELECT * FROM t9"), InvalidInput, "at most 512 queries");
}

}  // namespace
}  // namespace henge::test
