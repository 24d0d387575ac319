#include "base/json_time.hpp"

#include "tests/support/assertions.hpp"

namespace henge {
namespace {

/// Calls `read` on a field named x that holds `json`.
template <class Read>
auto readFieldX(std::string_view json, Read read) {
  return read(JsonDocument(fmt::format(R"({{"x": {}}})", json)).root()["x"]);
}

Interval bucketUnder(std::string_view json) {
  const auto read = [](const JsonField& field) { return readGranularityOr(field, Granularity::every(1s)); };
  return TimeBuckets(readFieldX(json, read)).bucketOf(parseTime("2024-05-15T10:47:31.250"));
}

TEST_CASE("Granularities are read in each of Druid's forms") {
  const auto [json, bucket] = GENERATE(table<const char*, const char*>({
      {"null", "2024-05-15T10:47:31/PT1S"},
      {R"("none")", "2024-05-15T10:47:31.250/PT0.001S"},
      {R"("FIFTEEN_MINUTE")", "2024-05-15T10:45/PT15M"},
      {R"("eight_hour")", "2024-05-15T08/PT8H"},
      {R"("week")", "2024-05-13/P1W"},
      {R"("quarter")", "2024-04/P3M"},
      {R"({"type": "duration", "duration": "7200000", "origin": "2012-01-01T00:30"})",
       "2024-05-15T10:30/PT2H"},
      {R"({"type": "period", "period": "P1D", "timeZone": "Asia/Tokyo"})", "2024-05-14T15/P1D"},
  }));
  CAPTURE(json);
  CHECK(bucketUnder(json) == parseInterval(bucket));

  JsonWriter out;
  writeGranularity(out, readFieldX(json, [](const JsonField& field) {
                     return readGranularityOr(field, Granularity::every(1s));
                   }));
  CHECK(bucketUnder(out.take()) == parseInterval(bucket));
  CHECK(bucketUnder(R"({"type": "all"})") == kEternity);
}

TEST_CASE("A bad granularity names its field") {
  const auto [json, phrase] = GENERATE(table<const char*, const char*>({
      {R"("fortnight")", "[x]: [fortnight] is not supported"},
      {R"({"period": "P1D"})", "[x.type]: is required"},
      {R"({"type": "period", "period": "PT0S"})", "[x.period]: must be longer than zero"},
      {R"({"type": "period", "period": "P1D", "timeZone": "Nowhere"})", "[x.timeZone]: Unknown time zone"},
      {R"({"type": "period", "period": "P1D", "origin": "soon"})", "[x.origin]: [soon] is not"},
      {R"({"type": "duration", "duration": 0})", "[x.duration]: must be a whole number of at least 1"},
  }));
  CHECK_FAILS(bucketUnder(json), InvalidInput, phrase);
}

TEST_CASE("Intervals are read in each of Druid's forms and condensed") {
  const auto* json = GENERATE(R"("2001/2003")", R"(["2002/2003", "2001/2002"])",
                              R"({"type": "intervals", "intervals": ["2001/2003"]})");
  CHECK(readFieldX(json, readIntervals) == Intervals{parseInterval("2001/2003")});
}

TEST_CASE("A bad interval names its place in the list") {
  CHECK_FAILS(readFieldX(R"(["2001/2002", "2003"])", readIntervals), InvalidInput, "[x[1]]: [2003] is not");
  CHECK_FAILS(readFieldX("null", readIntervals), InvalidInput, "[x]: is required");
}

TEST_CASE("A JSON time is text or milliseconds") {
  CHECK(readFieldX("2024", readTime) == fromMillis(2024));
  CHECK(readFieldX(R"("2024")", readTime) == parseTime("2024-01-01"));
  CHECK(readFieldX("9223372036854775807", readTime) == kEternity.end);
}

}  // namespace
}  // namespace henge
