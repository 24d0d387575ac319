#include "query/expression/parser.hpp"
#include "tests/query/expression/evaluating.hpp"

namespace henge::test {
namespace {

// In Los Angeles, the second time of the sample is just after the clocks go forward, and the third is the
// second 01:30 of its day.
TEST_CASE("Times are rounded and shifted by periods in a zone") {
  checkExpressions(R"x(
      timestamp_format(timestamp_floor(__time, 'P3M'), 'MM-dd') => '01-01' | '01-01' | '10-01' | '10-01'
      timestamp_format(timestamp_floor(__time, 'P1W'), 'E dd') => 'Mon 26' | 'Mon 04' | 'Mon 28' | 'Mon 30'
      timestamp_format(timestamp_floor(__time, 'P1D', null, 'America/Los_Angeles'), 'dd HH') => '29 08' | '10 08' | '03 07' | '31 08'
      timestamp_format(timestamp_ceil(__time, 'P1D', null, 'America/Los_Angeles'), 'dd HH') => '01 08' | '11 07' | '04 08' | '01 08'
      timestamp_format(timestamp_ceil(__time, 'PT30M'), 'HH:mm') => '14:00' | '10:30' | '09:30' | '00:00'
      timestamp_floor(n, 'PT1S') => 0 | null | -1000 | 0
      timestamp_floor(n, 'PT1S', 2) => 2 | null | -998 | -998
      timestamp_floor(0, 'P1D', '2000-01-01T06:00', '+02:00') / 3600000 => -20
      timestamp_floor(10000, concat('PT', abs(n) + 1, 'S')) => 8000 | null | 9000 | 10000
      timestamp_floor(9223372036854775807, 'P1M') => null
      timestamp_floor(__time, 'day') => ! Function [timestamp_floor]: [day] is not an ISO 8601 period
      timestamp_floor(__time, s) => ! [apple] is not an ISO 8601 period
      timestamp_floor(__time, 'PT0S') => ! longer than zero
      timestamp_floor(__time, 'P1D', -9223372036854775808) => ! the origin is out of range
      timestamp_floor(__time, 'P1D', null, 'Mars/Base') => ! Unknown time zone [Mars/Base]
      timestamp_format(timestamp_shift(__time, 'P1M', -1), 'MM-dd') => '01-29' | '02-10' | '10-03' | '11-30'
      (__time - timestamp_shift(__time, 'P1D', -1, 'America/Los_Angeles')) / 3600000 => 24 | 23 | 25 | 24
      timestamp_shift(0, 'PT1S', n) => 3000 | null | -2000 | 0
      timestamp_shift(0, 'P1Y', 9223372036854775807) => ! out of range
      subtract_months(__time, timestamp('2024-01-31'), 'UTC') => 1 | 1 | 9 | 11
      subtract_months(timestamp('2024-01-31'), __time, 'UTC') => -1 | -1 | -9 | -11)x");
}

TEST_CASE("Fields of times are extracted in a zone") {
  checkExpressions(R"x(
      timestamp_extract(__time, 'EPOCH', '+05:30') % 86400 => 49530 | 37800 | 34200 | 86399
      timestamp_extract(n, 'MILLISECOND') => 3 | null | 998 | 0
      timestamp_extract(__time, 'second') => 30 | 0 | 0 | 59
      timestamp_extract(__time, 'MINUTE', '+05:30') => 15 | 0 | 0 | 29
      timestamp_extract(__time, 'HOUR', 'America/Los_Angeles') => 5 | 3 | 1 | 15
      timestamp_extract(0, 'HOUR', if(n > 0, 'Asia/Tokyo', null)) => 9 | 0 | 0 | 0
      timestamp_extract(__time, 'DAY') => 29 | 10 | 3 | 31
      timestamp_extract(__time, 'DOW') => 4 | 7 | 7 | 2
      timestamp_extract(__time, 'DOY') => 60 | 70 | 308 | 366
      timestamp_extract(__time, 'WEEK') => 9 | 10 | 44 | 1
      timestamp_extract(__time, 'MONTH') => 2 | 3 | 11 | 12
      timestamp_extract(__time, 'QUARTER') => 1 | 1 | 4 | 4
      timestamp_extract(__time, 'YEAR', '+01:00') => 2024 | 2024 | 2024 | 2025
      timestamp_extract('2000-06-01', 'DECADE') => 200
      timestamp_extract('2000-06-01', 'CENTURY') => 20.0
      timestamp_extract('2001-06-01', 'MILLENNIUM') => 3.0
      timestamp_extract(__time, 'EON') => ! there is no unit [eon])x");
}

TEST_CASE("Times are written and read as text") {
  checkExpressions(R"x(
      timestamp_format(1) => '1970-01-01T00:00:00.001Z'
      timestamp_format(0, null, 'Asia/Kolkata') => '1970-01-01T05:30:00.000+05:30'
      timestamp_format(n, 'yyyy') => '1970' | null | '1969' | '1970'
      timestamp_format(-9223372036854775808) => null
      timestamp_parse('1970-01-01 00:00:01') => 1000
      timestamp_parse('1970-01-01T01:00', null, '+01:00') => 0
      timestamp_parse('02/Jan/1970', 'dd/MMM/yyyy') => 86400000
      timestamp_parse('apple') => null
      timestamp('1970-01-01T00:00:01.5Z') => 1500
      unix_timestamp('19700102', 'yyyyMMdd') => 86400
      timestamp(s) => ! [apple] is not a time)x");
}

TEST_CASE("now() is fixed when it is parsed") {
  const auto now = parseExpression("now()");
  REQUIRE(now.kind == Expr::Kind::Literal);
  CHECK(fromMillis(std::get<std::int64_t>(now.value)) > parseTime("2024-01-01"));
}

}  // namespace
}  // namespace henge::test
