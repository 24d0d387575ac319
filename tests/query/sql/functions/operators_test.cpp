#include "tests/query/sql/functions/examples.hpp"

namespace henge::test {
namespace {

TEST_CASE("SQL's arithmetic has Druid's types") {
  checkValues({
      {"7 / 2, -7 / 2, 7 % 2, 7 / 2.0, 7 / '2', 7 / '2.0', TRUE + 1, -(1 + 1)", "3 -3 1 3.5 3 3.5 2 -2"},
      {"1 + NULL, 1 + 'one', 1.0 / 0", "null null Infinity"},
      {"CASE WHEN 1 > 2 THEN CAST(1 / 0 AS VARCHAR) ELSE 'safe' END", "safe"},
      {"1 / 0", "An expression divides a whole number by zero"},
  });
  CHECK(sampleDatabase().columns("SELECT 1 + 1 a, units / 2 b, units * 1.5 c, price - 1 d, shop + 1 e, "
                                 "CAST(price AS FLOAT) * 2 f, FLOOR(units) g, SQRT(units) h FROM sales") ==
        "a:INTEGER b:BIGINT c:DECIMAL d:DOUBLE e:DOUBLE f:DOUBLE g:BIGINT h:DOUBLE");
}

TEST_CASE("SQL's logic has three values") {
  checkValues({
      {"NULL AND FALSE, NULL AND TRUE, NULL OR TRUE, NOT NULL, NULL = NULL", "false null true null null"},
      {"NULL IS TRUE, NULL IS NOT TRUE, NULL IS FALSE, NULL IS NOT FALSE, '' IS NULL",
       "false true false true false"},
      {"NULL IS DISTINCT FROM 1, NULL IS NOT DISTINCT FROM NULL, 1 IS NOT DISTINCT FROM 1.0",
       "true true true"},
      {"1 IN (1, NULL), 2 IN (1, NULL), 2 NOT IN (1, NULL), NULL IN (1), 2 NOT IN (1, 3)",
       "true null null null true"},
      {"1 BETWEEN 2 AND NULL, 3 BETWEEN 2 AND NULL, 2 NOT BETWEEN 2 AND 3", "false null false"},
      {"'a_c' LIKE 'a!_%' ESCAPE '!', 'abc' LIKE 'a!_%' ESCAPE '!', 12 LIKE '1_', 'a' || 1",
       "true false true a1"},
  });
}

TEST_CASE("SQL compares values of different types alike in a filter and in a select list") {
  Database db({{"t", {tableOf("whole:LONG small:FLOAT text:STRING", R"(["2024-01-01", 5, 0.1, "10"],
                         ["2024-01-02", 9007199254740993, 2, "9"], ["2024-01-03", null, null, "x"])")}}});
  const Examples examples{
      {"whole > '5'", "false | true | null"},
      {"whole < '5.5'", "true | false | null"},
      {"whole = 5.0", "true | false | null"},
      {"whole <> 'five'", "null | null | null"},
      {"whole = '9007199254740992'", "false | false | null"},
      {"whole > REPLACE('1,0', ',', '')", "false | true | null"},
      {"whole IN (5.5, 9007199254740992, '5')", "true | false | null"},
      {"whole NOT IN (5.5)", "true | true | null"},
      {"whole NOT IN (5, NULL)", "false | null | null"},
      {"whole IN (text - 5, 7)", "true | false | null"},
      {"small = 0.1", "true | false | null"},
      {"0.1 < small", "false | true | null"},
      {"small IN (0.1, 3)", "true | false | null"},
      {"text > 9", "true | false | null"},
      {"text > '9'", "false | false | true"},
      {"text > whole", "true | false | null"},
      {"text IN (9, 'x')", "false | true | true"},
      {"text IN (9.0, 8)", "false | true | null"},
      {"text NOT IN (9, 8)", "true | false | null"},
      {"text <> 9", "true | false | null"},
      {"CAST(whole AS VARCHAR) = 9007199254740992", "false | false | null"},
      {"(whole - 5) * -1.0 IN (0, 1)", "true | false | null"},
      {"text BETWEEN 9 AND 10", "true | true | null"},
      {"__time > '2024-01-01 12:00:00'", "false | true | true"},
      {"__time IN ('2024-01-01', DATE '2024-01-03')", "true | false | true"},
      {"__time <= 1704067200000", "true | false | false"},
      {"(whole = 5) = 'true'", "true | false | null"},
      {"ARRAY[whole] = ARRAY[5.0]", "true | false | false"},
  };
  checkValues(db, "FROM t", examples);
  for (const auto& [test, verdicts] : examples) {
    INFO(test);
    const auto counts = [&](std::string_view form) { return db.rows(fmt::format(fmt::runtime(form), test)); };
    CHECK(counts("SELECT COUNT(*) FILTER (WHERE {0}), COUNT(*) FILTER (WHERE NOT ({0})) FROM t") ==
          counts("SELECT COUNT(CASE WHEN {0} THEN 1 END), COUNT(CASE WHEN NOT ({0}) THEN 1 END) FROM t"));
  }
  checkRefusals({
      {"__time > 'yesterday'", "Operator [>]: The text [yesterday] is not a time"},
      {"__time = TRUE", "A value of type TIMESTAMP cannot be compared with one of type BOOLEAN"},
      {"shop = ARRAY['a']", "cannot be compared with one of type VARCHAR ARRAY"},
      {"CASE WHEN units THEN 1 END", "WHEN needs a condition, not a value of type BIGINT"},
  });
}

TEST_CASE("SQL casts") {
  checkValues({
      {"CAST(-1.9 AS BIGINT), CAST('1.9' AS INTEGER), CAST('x' AS BIGINT), CAST(1 AS DOUBLE)",
       "-1 1 null 1.0"},
      {"CAST(CAST(0.1 AS FLOAT) AS VARCHAR), CAST(1e7 AS VARCHAR), CAST(TRUE AS VARCHAR)", "0.1 1.0E7 1"},
      {"CAST('TRUE' AS BOOLEAN), CAST(-2 AS BOOLEAN), CAST('0' AS BOOLEAN), CAST('x' AS BOOLEAN)",
       "true true false null"},
      {"CAST('2024-01-02 03:04:05' AS DATE), CAST(1000 AS TIMESTAMP)",
       "2024-01-02T00:00:00.000Z 1970-01-01T00:00:01.000Z"},
      {"CAST(TIMESTAMP '2024-01-02 03:04:05.678' AS VARCHAR), CAST(DATE '2024-01-02' AS VARCHAR)",
       "2024-01-02 03:04:05 2024-01-02"},
      {"CAST(ARRAY['1', 'x'] AS BIGINT ARRAY), CAST(ARRAY[DATE '2024-01-02'] AS VARCHAR ARRAY)",
       R"([1,null] ["2024-01-02"])"},
      {"COALESCE(n, 1) + 1 FROM (SELECT CAST(NULL AS BIGINT) AS n LIMIT 1)", "2"},
  });
  auto db = sampleDatabase();
  checkValues(
      db, "FROM sales LIMIT 1",
      {{"CAST(shop AS TIMESTAMP), CAST(price AS BIGINT), CAST(units AS VARCHAR) || '!'", "null 2 3!"}});
  checkRefusals({
      {"CAST(__time AS BOOLEAN)", "A value of type TIMESTAMP cannot be cast to BOOLEAN"},
      {"CAST(ARRAY[1] AS VARCHAR)", "INTEGER ARRAY cannot be cast to VARCHAR"},
      {"CAST('2024-13-01' AS DATE)", "The text [2024-13-01] is not a time"},
  });
}

TEST_CASE("SQL's choices take the widest type of their results") {
  auto db = sampleDatabase();
  checkValues(
      db, "FROM sales LIMIT 3",
      {
          {"CASE WHEN units > 2 THEN units WHEN units > 0 THEN price END", "3.0 | 3.0 | null"},
          {"CASE units WHEN '3' THEN 'three' WHEN NULL THEN 'none' ELSE units END", "three | 1 | null"},
          {"CASE WHEN units > 2 THEN NULL END", "null | null | null"},
          {"COALESCE(NULL, units, price), NVL(units, 0), IFNULL(units, 'none')",
           "3.0 3 3 | 1.0 1 1 | 4.0 0 none"},
          {"CAST(COALESCE(CAST(units / 10.0 AS FLOAT), 0) AS VARCHAR)", "0.3 | 0.1 | 0.0"},
          {"NULLIF(units, '1'), NULLIF(shop, 'north')", "3 null | null south | null null"},
          {"GREATEST(units, price), LEAST(units, 2, NULL), GREATEST(units, '20'), LEAST()",
           "3.0 2 3 null | 3.0 1 20 null | 4.0 2 20 null"},
      });
  checkRefusals({{"COALESCE(units, __time)",
                  "Function [COALESCE]: Values of types BIGINT and TIMESTAMP have no type"}});
}

}  // namespace
}  // namespace henge::test
