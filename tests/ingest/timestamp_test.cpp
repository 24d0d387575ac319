#include "ingest/parse/timestamp.hpp"

#include "ingest/parse/time_guess.hpp"
#include "ingest/parse/timestamp_spec.hpp"
#include "tests/support/assertions.hpp"

namespace henge::test {
namespace {

std::string eventTime(TimestampSpec::Format format, std::string_view text, const TimeZone& zone = {}) {
  const auto time = readEventTime({Scalar::Kind::Text, text}, {"t", format, zone});
  return time ? formatTime(*time) : "bad";
}

std::string timeByPattern(std::string_view pattern, std::string_view text, const TimeZone& zone = {}) {
  auto spec = timestampSpecOf(pattern);
  spec.zone = zone;
  const auto time = readEventTime({Scalar::Kind::Cell, text}, spec);
  return time ? formatTime(*time) : "bad";
}

std::string formatsFitting(const std::vector<std::string_view>& samples) {
  std::string formats;
  for (const auto& format : guessTimeFormats(samples)) {
    formats += (formats.empty() ? "" : " | ") + format;
  }
  return formats;
}

TEST_CASE("auto reads ISO times, and any number as milliseconds") {
  using enum TimestampSpec::Format;
  CHECK(eventTime(Auto, "2024-01-31T12:00:00.1239+02:00") == "2024-01-31T10:00:00.123Z");
  CHECK(eventTime(Auto, " 2024-01-31 12:00 ") == "2024-01-31T12:00:00.000Z");
  CHECK(eventTime(Auto, "1700000000") == "1970-01-20T16:13:20.000Z");
  CHECK(eventTime(Auto, "20240131") == "1970-01-01T05:37:20.131Z");
  CHECK(eventTime(Auto, R"("2024-01-31")") == "2024-01-31T00:00:00.000Z");
  CHECK(readEventTime({Scalar::Kind::Number, "1.7e12"}, {"t"}) == parseTime("2023-11-14T22:13:20"));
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
  for (const auto* text :
       {"", "now", "NaN", "Infinity", "2023-02-29", "01/02/2024", "01-02-24", "31-01-2024",
        "2024-01-31 1:30 PM", "1700000000000000", "1e300", "10000-01-01", "1.70671E+12", "31.01"}) {
    CAPTURE(text);
    CHECK(eventTime(Auto, text) == "bad");
  }
  CHECK(eventTime(Seconds, "1700000000000") == "bad");
  CHECK(eventTime(Iso, "1700000000") == "bad");
  CHECK(eventTime(Milliseconds, "2024-01-31") == "bad");
  CHECK(eventTime(Seconds, "1.71E+09") == "bad");
}

TEST_CASE("a pattern reads names, offsets and bare digits") {
  CHECK(timeByPattern("dd/MMM/yyyy:HH:mm:ss Z", "31/Jan/2024:12:00:05 +0800") == "2024-01-31T04:00:05.000Z");
  CHECK(timeByPattern("yyyyMMddHH", "2024030715") == "2024-03-07T15:00:00.000Z");
  CHECK(timeByPattern("MM/dd/yyyy hh:mm a", " 1/2/2024 12:30 AM ") == "2024-01-02T00:30:00.000Z");
  CHECK(timeByPattern("dd.MM.yy", "31.01.24") == "2024-01-31T00:00:00.000Z");
  CHECK(timeByPattern("EEE dd MMM yyyy", "Wed 31 Jan 2024") == "2024-01-31T00:00:00.000Z");
}

TEST_CASE("a pattern refuses what it could only misread") {
  CHECK(timeByPattern("dd/MM/yyyy", "31/01/24") == "bad");
  CHECK(timeByPattern("yyyy-MM-dd", "31-01-24") == "bad");
  CHECK(timeByPattern("dd/MM/yy", "31/01/4") == "bad");
  CHECK(timeByPattern("yyyyMMdd", "2024111") == "bad");
  CHECK(timeByPattern("yyyy-MM-dd hh:mm", "2024-01-31 12:30") == "bad");
  CHECK(timeByPattern("EEE dd MMM yyyy", "Mon 31 Jan 2024") == "bad");
  CHECK(timeByPattern("dd/MM/yyyy", "30/02/2024") == "bad");
}

TEST_CASE("a local time that was skipped moves forward, and one that was repeated is the first") {
  const auto berlin = TimeZone::named("Europe/Berlin");
  for (const auto* format : {"iso", "yyyy-MM-dd HH:mm"}) {
    CHECK(timeByPattern(format, "2024-03-31 02:30", berlin) == "2024-03-31T01:30:00.000Z");
    CHECK(timeByPattern(format, "2024-10-27 02:30", berlin) == "2024-10-27T00:30:00.000Z");
  }
  CHECK(timeByPattern("dd/MM/yyyy", "04/11/2018", TimeZone::named("America/Sao_Paulo")) ==
        "2018-11-04T03:00:00.000Z");
}

TEST_CASE("a time's format is found from how it is written") {
  for (const auto& [sample, formats] : std::initializer_list<std::pair<const char*, const char*>>{
           {"2024-01-31 12:00:05.5+01:00", "iso"},
           {"31/01/2024", "dd/MM/yyyy"},
           {"1/31/2024 1:05 PM", "MM/dd/yyyy hh:mm a"},
           {"01/02/2024", "dd/MM/yyyy | MM/dd/yyyy"},
           {"31.01.24 23:59", "dd.MM.yy HH:mm | yy.MM.dd HH:mm"},
           {"2024/01/02 03:04:05,678901", "yyyy/MM/dd HH:mm:ss,SSSSSS"},
           {"31/Jan/2024:12:00:05 +0800", "dd/MMM/yyyy:HH:mm:ss Z"},
           {"Wed, 31 Jan 2024 12:00:05 GMT", "EEE, dd MMM yyyy HH:mm:ss z"},
           {"Wed Jan 31 12:00:05 -0500 2024", "EEE MMM dd HH:mm:ss Z yyyy"},
           {"January 5, 2024", "MMM dd, yyyy"},
           {"2024-01-31 12:00 America/New_York", "yyyy-MM-dd HH:mm ZZZ"},
           {"20240131", "yyyyMMdd"},
           {"20240131T120005Z", "yyyyMMdd'T'HHmmssZ"},
           {"2024030715", "yyyyMMddHH | posix"},
           {"1700000000.5", "posix"},
           {"1700000000000", "millis"},
           {"1700000000000000", "micro"},
           {"1700000000000000000", "nano"},
           {"2024-01-31 12:00 CET", ""},
           {"2024", ""},
           {"12:00", ""},
           {"it's 1'2'2024", ""},
           {"", ""},
       }) {
    CAPTURE(sample);
    CHECK(formatsFitting({sample}) == formats);
  }
}

TEST_CASE("a format must fit every sample") {
  CHECK(formatsFitting({"01/02/2024", "1/13/2024"}) == "MM/dd/yyyy");
  CHECK(formatsFitting({"13/01/2024", "01/13/2024"}).empty());
  CHECK(formatsFitting({}).empty());
}

}  // namespace
}  // namespace henge::test
