#include "base/time_pattern.hpp"

#include "tests/support/assertions.hpp"

namespace henge {
namespace {

struct PatternCase {
  std::string_view pattern;
  std::string_view text;
  std::string_view time{};
};

TEST_CASE("A time pattern writes each of Joda's letters") {
  const auto zone = TimeZone::named("America/Los_Angeles");
  for (const auto& each : std::vector<PatternCase>{
           {"G C Y y yy yyyyy", "AD 20 2021 2021 21 02021"},
           {"xxxx-'W'ww-e", "2020-W53-6"},
           {"E EEEE M MM MMM MMMM d dd D DDD", "Sat Saturday 1 01 Jan January 2 02 2 002"},
           {"a K h H k m mm s S SSS SSSSS", "AM 0 12 0 24 4 04 5 0 067 06700"},
           {"z Z ZZ ZZZ", "PST -0800 -08:00 America/Los_Angeles"},
           {"h 'o''clock' ''yy é", "12 o'clock '21 é"}}) {
    CHECK(TimePattern(each.pattern).format(parseTime("2021-01-02T08:04:05.067Z"), zone) == each.text);
  }
  CHECK(TimePattern("yyyy Z z").format(parseTime("-0044")) == "-0044 +0000 UTC");
  CHECK(TimePattern("QQQ/Q", TimePattern::Dialect::Icu).format(parseTime("2021-12")) == "Q4/4");
}

TEST_CASE("A time pattern reads a time, in the zone given unless the text has its own") {
  const auto zone = TimeZone::named("Europe/Berlin");
  for (const auto& [pattern, text, time] : std::vector<PatternCase>{
           {"dd/MMM/yyyy:HH:mm:ss Z", "10/Oct/2000:13:55:36 -0700", "2000-10-10T20:55:36Z"},
           {"yyyyMMddHHmmssSSS", "20240229235958123", "2024-02-29T22:59:58.123Z"},
           {"yyyy-MM-dd'T'HH:mm:ss.SSSZZ", "2024-1-2t3:4:5.6Z", "2024-01-02T03:04:05.600Z"},
           {"EEE, MMM d yy hh:mm a z", "monday, JULY 1 24 12:30 am PST", "2024-07-01T07:30Z"},
           {"yy-DDD kk ZZZ", "99-365 24 Asia/Tokyo", "1999-12-30T15:00Z"},
           {"xxxx-ww", "2020-53", "2020-12-27T23:00Z"},
           {"xxxx-ww-e", "2020-53-7", "2021-01-02T23:00Z"},
           {"MM/dd", "02/29", "2000-02-28T23:00Z"},
           {"HH:mm", "10:30", "1970-01-01T09:30Z"}}) {
    CAPTURE(pattern);
    CHECK(TimePattern(pattern).parse(text, zone) == parseTime(time));
  }
}

TEST_CASE("A time pattern reads no time from text that does not fit or names none") {
  for (const auto& each : std::vector<PatternCase>{{"yyyy-MM-dd", "2023-02-29"},
                                                   {"yyyy-MM-dd", "2023-13-01"},
                                                   {"yyyy-MM-dd", "2023-02-01 "},
                                                   {"yyyy-MM-dd", "2023-02"},
                                                   {"yyyy", ""},
                                                   {"yyyy", "999999999"},
                                                   {"yyyy-DDD", "2023-366"},
                                                   {"xxxx-ww", "2021-53"},
                                                   {"HH Z", "10 +2"},
                                                   {"HH ZZZ", "10 Mars/Olympus"},
                                                   {"yyyy-MM-dd HH:mm", "2024-03-31 02:30"}}) {
    CAPTURE(each.pattern, each.text);
    CHECK_FALSE(TimePattern(each.pattern).parse(each.text, TimeZone::named("Europe/Berlin")));
  }
}

TEST_CASE("Unknown pattern letters and other languages are refused") {
  CHECK_FAILS(TimePattern("yyyy-MM-ddTHH"), InvalidInput, "[T]");
  CHECK_FAILS(TimePattern("zzzz"), InvalidInput, "[zzzz]");
  CHECK_FAILS(TimePattern("YYYY", TimePattern::Dialect::Icu), InvalidInput, "[YYYY]");
  CHECK_FAILS(TimePattern(""), InvalidInput, "1 to 1000 bytes");
  CHECK_FAILS(requireEnglish("fr-CA"), InvalidInput, "[fr-CA]");
  CHECK_NOTHROW(requireEnglish("en_US"));
}

}  // namespace
}  // namespace henge
