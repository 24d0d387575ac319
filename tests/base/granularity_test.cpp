#include "base/granularity.hpp"

#include "tests/support/assertions.hpp"

namespace henge {
namespace {

TimeBuckets bucketsOf(std::string_view period, std::string zone = "UTC",
                      std::optional<Timestamp> origin = {}) {
  return TimeBuckets({parsePeriod(period), origin, std::move(zone)});
}

TEST_CASE("A time falls in the bucket that its period and zone give") {
  const auto [period, zone, time, bucket] =
      GENERATE(table<const char*, const char*, const char*, const char*>({
          {"PT15M", "UTC", "2024-05-15T10:44:59.999", "2024-05-15T10:30/PT15M"},
          {"PT1H", "UTC", "1969-12-31T23:59:59.999", "1969-12-31T23/1970"},
          {"P1W", "UTC", "2024-05-19T23", "2024-05-13/2024-05-20"},
          {"P7D", "UTC", "2024-05-19T23", "2024-05-16/2024-05-23"},
          {"P1M", "UTC", "2024-02-29T23:59", "2024-02/2024-03"},
          {"P3M", "UTC", "1960-06-30", "1960-04/1960-07"},
          {"P1Y", "UTC", "-0001-06-30", "-0001/0000"},
          {"P1D", "+05:30", "2024-05-15T18:29", "2024-05-15T00+05:30/P1D"},
          {"PT1H", "Asia/Kathmandu", "2024-05-15T10", "2024-05-15T09:15/PT1H"},
          {"P1M", "America/New_York", "2024-04-01T03:59", "2024-03-01T00-05/2024-04-01T00-04"},
          {"P1W", "Europe/Berlin", "2024-03-31T12", "2024-03-25T00+01/2024-04-01T00+02"},
          // Days of 23 and 25 hours, and the two hours that begin at one o'clock.
          {"P1D", "America/Los_Angeles", "2024-03-10T20", "2024-03-10T08/PT23H"},
          {"P1D", "America/Los_Angeles", "2024-11-03T20", "2024-11-03T07/PT25H"},
          {"PT1H", "America/Los_Angeles", "2024-11-03T01:30-07", "2024-11-03T01-07/PT1H"},
          {"PT1H", "America/Los_Angeles", "2024-11-03T01:30-08", "2024-11-03T01-08/PT1H"},
          // Clocks that go forward by half an hour leave half a bucket.
          {"PT1H", "Australia/Lord_Howe", "2024-10-06T02:45+11", "2024-10-06T02:30+11/PT30M"},
          // A day without a midnight, a day with two, and the eve of a day that never was.
          {"P1D", "America/Sao_Paulo", "2018-11-04T12", "2018-11-04T01-02/2018-11-05T00-02"},
          {"P1D", "America/Havana", "2023-11-05T00:30-05", "2023-11-05T00-04/PT25H"},
          {"P1D", "Pacific/Apia", "2011-12-29T23-10", "2011-12-29T00-10/2011-12-31T00+14"},
      }));
  CAPTURE(period, zone, time);
  CHECK(bucketsOf(period, zone).bucketOf(parseTime(time)) == parseInterval(bucket));
}

TEST_CASE("Buckets count from their origin in both directions") {
  const auto origin = parseTime("2024-01-31T06:00");
  CHECK(bucketsOf("PT7H", "UTC", origin).bucketOf(origin - 1ms) == parseInterval("2024-01-30T23/PT7H"));
  CHECK(bucketsOf("P1M", "UTC", origin).bucketOf(parseTime("2024-03-15")) ==
        parseInterval("2024-02-29T06/2024-03-31T06"));
  CHECK(bucketsOf("P1D", "Europe/Berlin", origin).bucketOf(parseTime("2023-07-01T12")) ==
        parseInterval("2023-07-01T07+02/P1D"));
}

TEST_CASE("An origin is refused where counting from it could overflow") {
  for (const auto* period : {"PT1S", "P1D", "P100000Y"}) {
    CHECK_FAILS(bucketsOf(period, "Asia/Tokyo", kEternity.start), InvalidInput, "origin of a granularity");
    const auto last = kEternity.end - 1ms;
    CHECK(bucketsOf(period, "Asia/Tokyo", parseTime("-73000000")).bucketOf(last).contains(last));
  }
}

TEST_CASE("Buckets leave no gap and no overlap where clocks change") {
  const auto [zone, change] = GENERATE(table<const char*, const char*>({
      {"America/Los_Angeles", "2024-03-10T10"},
      {"America/Los_Angeles", "2024-11-03T09"},
      {"America/Sao_Paulo", "2018-02-18T02"},
      {"Pacific/Apia", "2011-12-30T10"},
      {"Australia/Lord_Howe", "2024-04-06T15"},
      {"Australia/Lord_Howe", "2024-10-05T15:30"},
      {"Asia/Kathmandu", "1985-12-31T18:30"},
      {"Africa/Monrovia", "1972-01-07T00:44:30"},
  }));
  const auto* period = GENERATE("PT1M", "PT1H", "PT6H", "P1D", "P1W", "P1M", "P1DT1H");
  CAPTURE(zone, change, period);
  const auto buckets = bucketsOf(period, zone);
  auto start = buckets.bucketOf(parseTime(change) - 3 * parsePeriod(period).meanLength()).start;
  for (int step = 0; step < 7; ++step) {
    const auto bucket = buckets.bucketOf(start);
    REQUIRE(bucket.start == start);
    REQUIRE(buckets.bucketOf(bucket.end - 1ms) == bucket);
    start = bucket.end;
  }
}

TEST_CASE("The first and last instants have buckets") {
  const auto buckets = bucketsOf(GENERATE("PT1H", "P1D", "P1Y"), GENERATE("UTC", "Europe/Berlin"));
  CHECK(buckets.bucketOf(kEternity.start).contains(kEternity.start));
  CHECK(buckets.bucketOf(kEternity.end).contains(kEternity.end));
}

TEST_CASE("The default granularity has one bucket") {
  CHECK(TimeBuckets(Granularity()).bucketOf(parseTime("2024")) == kEternity);
}

TEST_CASE("A cursor gives the same buckets in any order") {
  const auto buckets = bucketsOf("P1D");
  BucketCursor cursor(buckets);
  for (const auto* time : {"1970", "2024-01-01T05", "2024-01-01T23", "2024-01-02", "2023-12-31T23"}) {
    CHECK(cursor.bucketOf(parseTime(time)) == buckets.bucketOf(parseTime(time)));
  }
}

}  // namespace
}  // namespace henge
