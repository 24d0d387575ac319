// An input's lines are a time, a zone, a pattern, a period and an origin.
#include "base/granularity.hpp"
#include "base/iso_time.hpp"
#include "base/time_pattern.hpp"
#include "ingest/parse/time_guess.hpp"
#include "tests/fuzz/targets/targets.hpp"

namespace henge::fuzz {
namespace {

void checkBuckets(Timestamp time, const Granularity& granularity) {
  const TimeBuckets buckets(granularity);
  const auto bucket = buckets.bucketOf(time);
  expect(bucket.contains(time), "A time is in its bucket", formatInterval(bucket));
  expect(buckets.bucketOf(bucket.start) == bucket && buckets.bucketOf(bucket.end - 1ms) == bucket,
         "Buckets do not overlap", formatInterval(bucket));
}

void runTimes(std::string_view input) {
  const auto text = takeHead(input);
  const std::string zoneName(takeHead(input));
  const auto zone = TimeZone::named(zoneName);
  const TimePattern pattern(takeHead(input),
                            text.size() % 4 == 0 ? TimePattern::Dialect::Icu : TimePattern::Dialect::Joda);
  const auto periodText = takeHead(input);

  guessTimeFormats({&text, 1});
  std::ignore = pattern.parse(text, zone, TimePattern::Reading::Careful);
  succeeds([&] {
    const auto interval = parseInterval(fmt::format("{}/{}", text, periodText));
    expect(parseInterval(formatInterval(interval)) == interval, "An interval reads back");
  });
  const auto parsed = pattern.parse(text, zone);
  const auto time = parsed ? *parsed : parseTime(text, zone);
  expect(tryParseTime(formatTime(time, zone)) == time, "A time reads back", formatTime(time, zone));
  std::ignore = pattern.parse(pattern.format(time, zone), zone);

  const auto period = parsePeriod(periodText);
  if (period.meanLength() > 0ms) {
    expect(parsePeriod(formatPeriod(period)) == period, "A period reads back", formatPeriod(period));
    checkBuckets(time, {period, input.empty() ? std::nullopt : std::optional(parseTime(input)), zoneName});
  }
}

}  // namespace

Target timeTarget() {
  return {"time", Target::Form::Text, runTimes};
}

}  // namespace henge::fuzz
