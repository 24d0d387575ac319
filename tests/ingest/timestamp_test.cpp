#include "ingest/parse/timestamp.hpp"

#include "tests/support/assertions.hpp"

namespace henge::test {
namespace {

std::string eventTime(TimestampSpec::Format format, std::string_view text, const TimeZone& zone = {}) {
  const auto time = readEventTime(text, {"t", format, zone});
  return time ? formatTime(*time) : "bad";
}

TEST_CASE("auto reads ISO times, and any number as milliseconds") {
  using enum TimestampSpec::Format;
  CHECK(eventTime(Auto, "2024-01-31T12:00:00.1239+02:00") == "2024-01-31T10:00:00.123Z");
  CHECK(eventTime(Auto, " 2024-01-31 12:00 ") == "2024-01-31T12:00:00.000Z");
  CHECK(eventTime(Auto, "1700000000") == "1970-01-20T16:13:20.000Z");
  CHECK(eventTime(Auto, "20240131") == "1970-01-01T05:37:20.131Z");
  CHECK(eventTime(Auto, "1.7e12") == "2023-11-14T22:13:20.000Z");
}

TEST_CASE("counts from the epoch round down to a millisecond") {
  using enum TimestampSpec::Format;
  CHECK(eventTime(Seconds, "1700000000.123") == "2023-11-14T22:13:20.123Z");
  CHECK(eventTime(Seconds, "-0.0005") == "1969-12-31T23:59:59.999Z");
  CHECK(eventTime(Microseconds, "-1") == "1969-12-31T23:59:59.999Z");
  CHECK(eventTime(Nanoseconds, "1700000000123999999") == "2023-11-14T22:13:20.123Z");
}

TEST_CASE("a zone applies only to ISO times without an offset") {
  using enum TimestampSpec::Format;
  const auto berlin = TimeZone::named("Europe/Berlin");
  CHECK(eventTime(Iso, "2024-07-01T12:00", berlin) == "2024-07-01T10:00:00.000Z");
  CHECK(eventTime(Iso, "2024-07-01T12:00Z", berlin) == "2024-07-01T12:00:00.000Z");
  CHECK(eventTime(Auto, "0", berlin) == "1970-01-01T00:00:00.000Z");
}

TEST_CASE("what is no time, is ambiguous, or is in the wrong unit is bad") {
  using enum TimestampSpec::Format;
  for (const auto* text : {"", "now", "NaN", "Infinity", "2023-02-29", "01/02/2024", "01-02-24", "31-01-2024",
                           "2024-01-31 1:30 PM", "1700000000000000", "1e300", "10000-01-01"}) {
    CAPTURE(text);
    CHECK(eventTime(Auto, text) == "bad");
  }
  CHECK(eventTime(Seconds, "1700000000000") == "bad");
  CHECK(eventTime(Iso, "1700000000") == "bad");
  CHECK(eventTime(Milliseconds, "2024-01-31") == "bad");
}

}  // namespace
}  // namespace henge::test
