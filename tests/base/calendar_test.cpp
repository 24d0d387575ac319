#include "base/calendar.hpp"

#include <malloc.h>

#include "tests/support/assertions.hpp"

namespace henge {
namespace {

std::string afterPeriod(std::string_view start, std::string_view period, std::int64_t times,
                        const TimeZone& zone = {}) {
  return formatTime(parsePeriod(period).addTo(parseTime(start, zone), times, zone), zone);
}

TEST_CASE("Leap years follow the Gregorian rule in any year") {
  CHECK(daysInMonth(2024, 2) == 29);
  CHECK(daysInMonth(1900, 2) == 28);
  CHECK(daysInMonth(2000, 2) == 29);
  CHECK(daysInMonth(-4, 2) == 29);
  CHECK(daysInMonth(100'000'100, 2) == 28);
}

TEST_CASE("Days follow one another across years and 400-year cycles") {
  Date date{.year = GENERATE(-146'000'001, -1, 1969, 1999, 32'767, 146'000'399)};
  auto midnight = midnightOf(date);
  for (int days = 0; days < 800; ++days, midnight += kDay) {
    const auto read = dateOf(midnight + kDay - 1ms);
    REQUIRE(std::tie(read.year, read.month, read.day) == std::tie(date.year, date.month, date.day));
    REQUIRE(midnightOf(date) == midnight);
    date.day = (date.day % daysInMonth(date.year, date.month)) + 1;
    date.month = date.day == 1 ? (date.month % 12) + 1 : date.month;
    date.year += date.day == 1 && date.month == 1 ? 1 : 0;
  }
}

TEST_CASE("A zone's offset changes at the millisecond that its rules say") {
  const auto zone = TimeZone::named("America/Los_Angeles");
  CHECK(zone.offsetAt(parseTime("2024-03-10T09:59:59.999Z")) == -8h);
  CHECK(zone.offsetAt(parseTime("2024-03-10T10:00Z")) == -7h);
  CHECK(zone.offsetAt(parseTime("1969-10-26T08:59:59.999Z")) == -7h);
  CHECK(zone.offsetAt(parseTime("2500-07-01")) == -7h);
}

TEST_CASE("A skipped local time moves forward and a repeated one is the first") {
  const auto zone = TimeZone::named("America/Los_Angeles");
  CHECK(formatTime(parseTime("2024-03-10T02:30:00.250", zone), zone) == "2024-03-10T03:30:00.250-07:00");
  CHECK(formatTime(parseTime("2024-11-03T01:30", zone), zone) == "2024-11-03T01:30:00.000-07:00");
}

TEST_CASE("UTC and offsets are fixed zones") {
  CHECK(TimeZone::named("UTC").isFixed());
  CHECK(TimeZone::named("+05:30").offsetAt({}) == 330min);
  CHECK(TimeZone::named("-0330").offsetAt({}) == -210min);
  CHECK_FALSE(TimeZone::named("Asia/Kolkata").isFixed());
}

TEST_CASE("Zones also go by Java's names") {
  const auto [name, minutes] = GENERATE(table<const char*, int>({{"PST", -420},
                                                                 {"IST", 330},
                                                                 {"utc", 0},
                                                                 {"GMT+8", 480},
                                                                 {"GMT-03:30", -210},
                                                                 {"GMT+5:45", 345},
                                                                 {"GMT+0100", 60}}));
  CHECK(TimeZone::named(name).offsetAt(parseTime("2024-07-01")) == minutes * 1min);
}

TEST_CASE("What is not the name of a zone is refused") {
  const auto* name = GENERATE("", "Mars/Olympus", "America", "localtime", "Europe/../UTC", "Europe//Paris",
                              "+25:00", "GMT+", "GMT+x");
  CAPTURE(name);
  CHECK_FAILS(TimeZone::named(name), InvalidInput, "Unknown time zone");
}

TEST_CASE("The names of unknown zones are not kept") {
  const auto refuseNames = [](int first, int last) {
    for (int number = first; number < last; ++number) {
      REQUIRE(!attempt([number] { return TimeZone::named(fmt::format("Mars/Crater_{}", number)); }).ok());
    }
    return mallinfo2().uordblks;
  };
  const auto before = refuseNames(0, 100);
  CHECK(refuseNames(100, 10'000) < before + 100'000);
}

TEST_CASE("Adding months stops at the end of a shorter month") {
  CHECK(afterPeriod("2024-01-31T12:00", "P1M", 1) == "2024-02-29T12:00:00.000Z");
  CHECK(afterPeriod("2024-01-31", "P1M", 2) == "2024-03-31T00:00:00.000Z");
  CHECK(afterPeriod("2024-02-29", "P1Y", -1) == "2023-02-28T00:00:00.000Z");
  CHECK(afterPeriod("2024-01-31", "P1M1W1DT1H", 1) == "2024-03-08T01:00:00.000Z");
}

TEST_CASE("Across a clock change a day keeps the time of day and 24 hours do not") {
  const auto zone = TimeZone::named("Europe/Berlin");
  CHECK(afterPeriod("2024-03-30T12:00", "P1D", 1, zone) == "2024-03-31T12:00:00.000+02:00");
  CHECK(afterPeriod("2024-03-30T12:00", "PT24H", 1, zone) == "2024-03-31T13:00:00.000+02:00");
}

}  // namespace
}  // namespace henge
