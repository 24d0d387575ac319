#include "base/iso_time.hpp"

#include "tests/support/assertions.hpp"

namespace henge {
namespace {

TEST_CASE("Times count milliseconds from 1970") {
  CHECK(toMillis(parseTime("2015-09-12T00:46:58.771Z")) == 1'442'018'818'771);
  CHECK(formatTime(fromMillis(-1)) == "1969-12-31T23:59:59.999Z");
}

TEST_CASE("Any prefix of an ISO time is read") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {"2024", "2024-01-01T00:00:00.000Z"},
      {"2024-02", "2024-02-01T00:00:00.000Z"},
      {"2024-060T03", "2024-02-29T03:00:00.000Z"},
      {"2024-W01", "2024-01-01T00:00:00.000Z"},
      {"2020-W53-7", "2021-01-03T00:00:00.000Z"},
      {"2026-W01-1", "2025-12-29T00:00:00.000Z"},
      {"2024-02-29", "2024-02-29T00:00:00.000Z"},
      {"2024-02-29T", "2024-02-29T00:00:00.000Z"},
      {"2024-2-9T3", "2024-02-09T03:00:00.000Z"},
      {"2024-02-29 03:04", "2024-02-29T03:04:00.000Z"},
      {"2024-02-29t03:04:05z", "2024-02-29T03:04:05.000Z"},
      {"2024-02-29T03:04:05.6", "2024-02-29T03:04:05.600Z"},
      {"2024-02-29T03:04:05,678999999", "2024-02-29T03:04:05.678Z"},
      {"2024-02-29T03:04:05+05:30", "2024-02-28T21:34:05.000Z"},
      {"2024-02-29T03:04:05-0800", "2024-02-29T11:04:05.000Z"},
      {"2024-02-29 03:04:05 +01", "2024-02-29T02:04:05.000Z"},
      {"2024-02-29 03:04:05 UTC", "2024-02-29T03:04:05.000Z"},
      {"-0044-03-15", "-0044-03-15T00:00:00.000Z"},
      {"+100000-01-01", "100000-01-01T00:00:00.000Z"},
  }));
  CAPTURE(text);
  CHECK(formatTime(parseTime(text)) == expected);
}

TEST_CASE("Text that is no time is refused") {
  const auto* text = GENERATE(
      "", "yesterday", "2023-02-29", "2024-04-31", "2024-13-01", "2024-00-01", "2024-01-00", "2024-",
      "2024-01-01T24:00", "2024-01-01T00:60", "2024-01-01T00:00:60", "2024-01-01T00:", "2024-01-01T00:00Zx",
      "2024-01-01T00:00+5", "2024-01-01T00:00+24:00", "1442018818771", "999999999", "2024/01/01");
  CAPTURE(text);
  CHECK_FALSE(tryParseTime(text));
  CHECK_FAILS(parseTime(text), InvalidInput, fmt::format("[{}] is not an ISO 8601 time", text));
}

TEST_CASE("An offset in the text wins over the zone") {
  const auto tokyo = TimeZone::named("Asia/Tokyo");
  CHECK(parseTime("2024-01-01T09:00", tokyo) == parseTime("2024-01-01T00:00Z"));
  CHECK(parseTime("2024-01-01T09:00Z", tokyo) == parseTime("2024-01-01T09:00Z"));
}

TEST_CASE("An offset with seconds is written and read back") {
  const auto time = parseTime("1970-01-01T12:00Z");
  const auto text = formatTime(time, TimeZone::named("Africa/Monrovia"));
  CHECK(text == "1970-01-01T11:15:30.000-00:44:30");
  CHECK(tryParseTime(text) == time);
}

TEST_CASE("Eternity has Druid's text") {
  const auto* text = "-146136543-09-08T08:23:32.096Z/146140482-04-24T15:36:27.903Z";
  CHECK(formatInterval(kEternity) == text);
  CHECK(parseInterval(text) == kEternity);
  CHECK(parseInterval("-146140000/146140482-12-31") == kEternity);
}

TEST_CASE("Periods keep calendar parts apart from exact ones") {
  CHECK(parsePeriod("P1Y2M3W4DT5H6M7.5S") == Period{14, 3, 4, 5h + 6min + 7500ms});
  CHECK(parsePeriod("P1M") == Period{.months = 1});
  CHECK(parsePeriod("pt1m") == Period{.exact = 1min});
}

TEST_CASE("A period is written as it is read") {
  const auto* text = GENERATE("P14M3W4DT5H6M7.050S", "P1D", "PT15M", "PT36H", "PT0.001S");
  CHECK(formatPeriod(parsePeriod(text)) == text);
}

TEST_CASE("Text that is no period is refused") {
  const auto* text = GENERATE("", "P", "PT", "1D", "P1", "P1H", "PT1D", "P1DT", "P-1D", "P1.5D", "P1Dx",
                              "P999999999Y", "PT9999999999S");
  CAPTURE(text);
  CHECK_FAILS(parsePeriod(text), InvalidInput, "is not an ISO 8601 period");
}

TEST_CASE("Either end of an interval may be a period") {
  const auto february = parseInterval("2024-02-01/2024-03-01");
  CHECK(february.end - february.start == 29 * kDay);
  CHECK(parseInterval("2024-02-01/P1M") == february);
  CHECK(parseInterval("P1M/2024-03-01") == february);
  CHECK_FAILS(parseInterval("2024-02-01"), InvalidInput, "is not an interval");
  CHECK_FAILS(parseInterval("P1D/P1D"), InvalidInput, "is not an ISO 8601 time");
  CHECK_FAILS(parseInterval("2025/2024"), InvalidInput, "ends before it starts");
}

}  // namespace
}  // namespace henge
