#include "ingest/stream/arrival_window.hpp"

#include "tests/support/assertions.hpp"

namespace henge::test {
namespace {

constexpr Timestamp kNoon{12h};

/// With a taskDuration of an hour, and segments of an hour.
Interval timesTakenUnder(std::string_view ioConfig, Timestamp earliest, Timestamp latest) {
  const JsonDocument document(ioConfig);
  return readArrivalWindow(document.root(), 1h).timesTaken(earliest, latest, Granularity::every(1h));
}

TEST_CASE("without a window, every time is taken") {
  CHECK(timesTakenUnder("{}", kNoon, kNoon) == kEternity);
}

TEST_CASE("lateness counts from the first arrival, and earliness from the last plus the task's duration") {
  CHECK(timesTakenUnder(R"({"lateMessageRejectionPeriod": "PT10M", "earlyMessageRejectionPeriod": "PT0S"})",
                        kNoon, kNoon + 5min) == Interval{kNoon - 10min, kNoon + 65min + 1ms});
  CHECK(
      timesTakenUnder(R"({"lateMessageRejectionStartDateTime": "1970-01-01T03:00Z"})", kNoon, kNoon).start ==
      Timestamp(3h));
}

TEST_CASE("windowPeriod takes whole segment buckets") {
  const auto at = [](Timestamp now) { return timesTakenUnder(R"({"windowPeriod": "PT10M"})", now, now); };
  CHECK(at(kNoon + 9min) == Interval{kNoon - 1h, kNoon + 1h});
  CHECK(at(kNoon + 10min) == Interval{kNoon, kNoon + 1h});
  CHECK(at(kNoon + 50min) == Interval{kNoon, kNoon + 2h});
}

TEST_CASE("a window with two beginnings is refused") {
  CHECK_FAILS(timesTakenUnder(
                  R"({"lateMessageRejectionPeriod": "PT1H", "lateMessageRejectionStartDateTime": "2020"})",
                  kNoon, kNoon),
              InvalidInput, "give only one");
}

}  // namespace
}  // namespace henge::test
