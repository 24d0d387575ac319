#include <random>

#include "tests/ingest/loading.hpp"

namespace henge::test {
namespace {

TEST_CASE(
    "rows are sorted by time and dimensions and else keep their order, however far apart the keys lie") {
  const auto spread = GENERATE(as<std::int64_t>(), 1, 2, 3000, 0xFFFF'FFFF, 0x1'0000'0000, INT64_MAX);
  const auto times = GENERATE(1U, 40U, 1000U);
  const std::string tuning = GENERATE("", R"("maxRowsInMemory": 1)");
  CAPTURE(spread, times, tuning);
  struct Event {
    std::tuple<std::int64_t, std::int64_t, std::string> key;
    int place;
  };
  std::mt19937_64 random(spread ^ times);
  std::vector<Event> events;
  std::string text;
  for (int place = 0; place < 3000; ++place) {
    const auto time = random() % times;
    const auto number =
        std::array<std::int64_t, 3>{0, spread, static_cast<std::int64_t>(random() % spread)}.at(random() %
                                                                                                3) -
        7;
    const auto word = std::string(random() % 3 * 15, 'w') + std::to_string(random() % 12);
    events.push_back({{time, number, word}, place});
    text += fmt::format(R"({{"t": {}, "n": {}, "w": "{}", "p": {}}})", time, number, word, place) + '\n';
  }
  std::ranges::stable_sort(events, {}, &Event::key);
  Lines expected;
  for (const auto& [key, place] : events) {
    const auto& [time, number, word] = key;
    expected.push_back(fmt::format("__time={} n={} w={} p={}", time, number, word, place));
  }

  Loader loader(4 * kMiB);
  const auto outcome = loader.run({R"("dimensionsSpec": {"dimensions": [{"name": "n", "type": "long"}, "w"]},
                                      "metricsSpec": [{"type": "longSum", "name": "p", "fieldName": "p"}],
                                      "granularitySpec": {"rollup": false})",
                                   "", tuning},
                                  text);
  REQUIRE(outcome.error.value_or("").empty());
  CHECK((loader.read(outcome.segments) == expected));
}

}  // namespace
}  // namespace henge::test
