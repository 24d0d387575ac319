#include "tests/query/sql/functions/examples.hpp"

namespace henge::test {
namespace {

/// One row at 14:45 on the Saturday before New York's clocks go forward.
Database saturdayIn(const std::string& zone) {
  Database db({{"t", {tableOf("n:LONG", R"(["2024-03-09T14:45:30.250", 2])")}}});
  db.settings().zoneName = zone;
  db.settings().zone = TimeZone::named(zone);
  db.settings().now = parseTime("2024-07-01T02:00");
  return db;
}

TEST_CASE("SQL rounds, shifts and takes apart times") {
  auto db = saturdayIn("UTC");
  checkValues(
      db, "FROM t",
      {
          {"TIME_FLOOR(CAST(__time AS TIMESTAMP), 'PT30M')", "2024-03-09T14:30:00.000Z"},
          {"TIME_CEIL(__time, 'PT1H', TIMESTAMP '2020-01-01 00:10:00')", "2024-03-09T15:10:00.000Z"},
          {"TIME_FLOOR(__time, 'P1D', NULL, '+12:00')", "2024-03-09T12:00:00.000Z"},
          {"TIME_SHIFT(TIME_FLOOR(TIME_SHIFT(__time, 'P1D', 1), 'P1W'), 'P1D', -1)",
           "2024-03-03T00:00:00.000Z"},
          {"FLOOR(__time TO QUARTER), CEIL(__time TO MONTH)",
           "2024-01-01T00:00:00.000Z 2024-04-01T00:00:00.000Z"},
          {"DATE_TRUNC('week', __time), DATE_TRUNC('DECADE', __time)",
           "2024-03-04T00:00:00.000Z 2020-01-01T00:00:00.000Z"},
          {"DATE_TRUNC('milliseconds', __time) = __time", "true"},
          {"EXTRACT(DOW FROM __time), EXTRACT(CENTURY FROM __time) / 2, TIME_EXTRACT(__time, 'hour', "
           "'+01:00')",
           "6 10 15"},
          {"YEAR(__time), QUARTER(__time), MONTH(__time), WEEK(__time), DAYOFYEAR(__time)", "2024 1 3 10 69"},
          {"DAYOFMONTH(__time), DAYOFWEEK(__time), HOUR(__time), MINUTE(__time), SECOND(__time)",
           "9 6 14 45 30"},
          {"__time - INTERVAL '1' YEAR + n * INTERVAL '90' MINUTE", "2023-03-09T17:45:30.250Z"},
          {"INTERVAL '1' MONTH + DATE '2024-01-31'", "2024-02-29T00:00:00.000Z"},
          {"'2024-01-01' + (INTERVAL '1' DAY / 4 - -INTERVAL '1' HOUR)", "2024-01-01T07:00:00.000Z"},
          {"TIMESTAMPADD(QUARTER, -n, __time), TIMESTAMPADD(WEEK, n, DATE '2024-01-01')",
           "2023-09-09T14:45:30.250Z 2024-01-15T00:00:00.000Z"},
          {"TIMESTAMPDIFF(DAY, __time, '2024-03-01'), TIMESTAMPDIFF(YEAR, '2022-03-10', __time)", "-8 1"},
          {"TIME_FORMAT(__time), TIME_FORMAT(__time, 'EEE HH', 'Asia/Tokyo')",
           "2024-03-09T14:45:30.250Z Sat 23"},
          {"TIME_PARSE('9/3/24', 'd/M/yy'), TIME_PARSE('never')", "2024-03-09T00:00:00.000Z null"},
          {"TIMESTAMP_TO_MILLIS(MILLIS_TO_TIMESTAMP(n * 1000))", "2000"},
          {"TIME_IN_INTERVAL(__time, '2024-03-09/P1D'), TIME_IN_INTERVAL(__time, "
           "'P1D/2024-03-09T14:45:30.250')",
           "true false"},
      });
  checkRefusals({
      {"DATE_TRUNC('fortnight', __time)", "The unit must be MILLISECOND,"},
      {"TIME_EXTRACT(__time, 'era')", "Function [TIME_EXTRACT]: there is no unit [era]"},
      {"TIME_FLOOR(__time, 'daily')", "[daily]"},
      {"TIME_FORMAT(__time, NULL, 'Mars/Olympus')", "Mars/Olympus"},
      {"TIME_IN_INTERVAL(__time, '2024')", "is not an interval"},
      {"TIMESTAMP '2024-02-30 00:00:00'", "is not a time"},
  });
}

TEST_CASE("SQL's times follow the query's zone and clock") {
  auto db = saturdayIn("America/New_York");
  checkValues(
      db, "FROM t",
      {
          {"CURRENT_TIMESTAMP, CURRENT_DATE, LOCALTIMESTAMP = CURRENT_TIMESTAMP",
           "2024-06-30T22:00:00.000-04:00 2024-06-30T00:00:00.000-04:00 true"},
          {"TIMESTAMP '2024-01-01 00:00:00', TIME_PARSE('2024-01-01'), TIME_PARSE('2024-01-01', NULL, 'UTC')",
           "2024-01-01T00:00:00.000-05:00 2024-01-01T00:00:00.000-05:00 2023-12-31T19:00:00.000-05:00"},
          {"CAST(__time AS DATE), CAST(__time AS VARCHAR), EXTRACT(HOUR FROM __time)",
           "2024-03-09T00:00:00.000-05:00 2024-03-09 09:45:30 9"},
          {"FLOOR(__time TO MONTH) = TIME_FLOOR(__time, 'P1M', NULL, NULL), __time < '2024-03-09 10:00:00'",
           "true true"},
          {"HOUR(__time + INTERVAL '1' DAY), HOUR(TIME_SHIFT(__time, 'P1D', 1)), HOUR(__time + INTERVAL '1' "
           "MONTH)",
           "10 9 9"},
          {"TIME_IN_INTERVAL(__time, '2024-03-09T09/PT1H'), TIME_IN_INTERVAL(__time, '2024-03-09T09Z/PT1H')",
           "true false"},
          {"TIME_IN_INTERVAL(TIMESTAMP '2024-03-11 00:30:00', '2024-03-10/P1D')", "false"},
          {"CAST(TIME_FORMAT(__time, 'yyyy-MM-dd HH:mm:ss', 'UTC') AS TIMESTAMP)",
           "2024-03-09T14:45:30.000-05:00"},
      });
}

TEST_CASE("SQL takes parameters that are all typed as text") {
  auto db = sampleDatabase();
  std::vector<sql::Typed> parameters;
  for (const auto* text : {"day", "0.5", "2024-01-01T02:00:00Z", "2024-01-02 03:00:00", "1", "OUT", "true"}) {
    parameters.push_back({Expr::literal(text), {sql::TypeKind::Varchar}});
  }
  const auto* query =
      "SELECT DATE_TRUNC(?, MAX(__time)), APPROX_QUANTILE_DS(units, ?) FROM sales WHERE __time >= "
      "TIME_PARSE(?) "
      "AND __time < ? AND units > ? AND LOWER(shop) LIKE CONCAT('%', LOWER(?), '%') ESCAPE '\\' AND ?";
  CHECK(db.rows(query, parameters) == "2024-01-02T00:00:00.000Z 5.0");
  CHECK(db.columns(query) == "EXPR$0:TIMESTAMP EXPR$1:DOUBLE");
}

}  // namespace
}  // namespace henge::test
