#include <random>

#include <fmt/format.h>

#include "tests/ingest/rollup_model.hpp"

namespace henge::test {
namespace {

using Catch::Contains;

/// Too little to sort one of the model's days at once.
constexpr std::size_t kTightMemory = 2 * kMiB;

struct ModelledEvents {
  ModelledEvents() {
    for (int count = 0; count < 20'000; ++count) {
      events += model.nextEvent();
    }
  }

  std::vector<SegmentEntry> loadExactly(Loader& loader, std::string tuning) const {
    const auto outcome = loader.run({RollupModel::kSchema, "", std::move(tuning)}, events);
    REQUIRE(outcome.error.value_or("").empty());
    auto rows = loader.read(outcome.segments);
    std::ranges::sort(rows);
    CHECK((rows == model.rows()));
    CHECK(loader.memory.availableBytes() == loader.memory.limitBytes());
    return outcome.segments;
  }

  RollupModel model;
  std::string events;
};

/// 6,000 rows of one day, with 60 values of `a` and 100 of the number `b`, in random order.
std::string gridEvents() {
  Lines lines;
  for (int cell = 0; cell < 6000; ++cell) {
    lines.push_back(fmt::format(R"({{"t": {}, "a": "{:02}", "b": {}}})", cell % 7, cell / 100, cell % 100));
  }
  std::ranges::shuffle(lines, std::mt19937(1));  // NOLINT(cert-msc51-cpp,cert-msc32-c)
  return fmt::format("{}", fmt::join(lines, "\n"));
}

constexpr auto kGridSchema = R"("dimensionsSpec": {"dimensions": ["a", {"name": "b", "type": "long"}]})";

std::vector<Value> gridKeyOf(const std::string& line) {
  return {line.substr(line.find(" a=") + 3, 2), std::int64_t{std::stoll(line.substr(line.find(" b=") + 3))}};
}

TEST_CASE_METHOD(ModelledEvents,
                 "hashed and range partitions roll up perfectly, however little memory there is") {
  const auto memory = GENERATE(kTightMemory, kGiB);
  const auto* tuning = GENERATE(
      R"("forceGuaranteedRollup": true)", R"("numShards": 1)",
      R"("partitionsSpec": {"type": "hashed", "numShards": 70})",
      R"("partitionsSpec": {"type": "range", "partitionDimensions": ["__time"], "targetRowsPerSegment": 900})");
  CAPTURE(memory, tuning);
  Loader loader(memory);
  std::set<SegmentId> ids;
  for (const auto& segment : loadExactly(loader, tuning)) {
    CHECK(ids.insert(segment.file.id).second);
    CHECK(segment.partition.kind != PartitionBounds::Kind::Dynamic);
  }
}

TEST_CASE("all rows with one value of the hashed dimensions share a partition") {
  Loader loader(GENERATE(kTightMemory / 2, kGiB));
  const auto outcome =
      loader.run({kGridSchema, "",
                  R"("partitionsSpec": {"type": "hashed", "numShards": 4, "partitionDimensions": ["a"]})"},
                 gridEvents());
  std::map<Value, std::set<std::uint32_t>> partitionsOf;
  std::set<std::uint32_t> all;
  for (const auto& segment : outcome.segments) {
    CHECK(segment.partition.count == 4);
    all.insert(segment.partition.number);
    for (const auto& line : loader.read({segment})) {
      partitionsOf[gridKeyOf(line)[0]].insert(segment.partition.number);
    }
  }
  CHECK(all.size() == 4);
  CHECK(partitionsOf.size() == 60);
  CHECK(std::ranges::all_of(partitionsOf, [](const auto& entry) { return entry.second.size() == 1; }));
}

TEST_CASE_METHOD(Loader, "the number of partitions follows from the rows that rollup leaves") {
  const auto events = gridEvents() + "\n" + gridEvents();
  CHECK(
      run({kGridSchema, "", R"("partitionsSpec": {"type": "hashed", "targetRowsPerSegment": 2000})"}, events)
          .segments.size() == 3);
  CHECK(run({kGridSchema, "", R"("partitionsSpec": {"type": "hashed", "maxRowsPerSegment": 6000})"}, events)
            .segments.size() == 1);
}

TEST_CASE("ranges are about even, follow each other, and hold just what their bounds say") {
  // Rows that do not fit in memory are cut by a sample of their keys.
  const auto [memory, margin] = GENERATE(table<std::size_t, int>({{kTightMemory, 20}, {kGiB, 0}}));
  Loader loader(memory);
  const auto outcome = loader.run(
      {kGridSchema, "",
       R"("partitionsSpec": {"type": "range", "partitionDimensions": ["a", "b"], "targetRowsPerSegment": 1100})"},
      gridEvents());
  REQUIRE(outcome.segments.size() == 6);
  std::vector<Value> lastEnd;
  for (const auto& segment : outcome.segments) {
    const auto& bounds = segment.partition;
    CHECK(std::abs(static_cast<int>(segment.rows) - 1000) <= margin);
    CHECK(bounds.start == std::exchange(lastEnd, bounds.end));
    CHECK(std::ranges::all_of(loader.read({segment}), [&](const auto& line) {
      return bounds.start <= gridKeyOf(line) && (bounds.end.empty() || gridKeyOf(line) < bounds.end);
    }));
  }
  CHECK(lastEnd.empty());
}

TEST_CASE_METHOD(Loader, "a range of one value is cut at the most rows that a segment may have") {
  std::string events = R"({"t": 0})";
  for (int time = 0; time < 20; ++time) {
    events += fmt::format(
        "\n"
        R"({{"t": {}, "a": "hot"}})",
        time);
  }
  const auto outcome =
      run({"", "",
           R"("partitionsSpec": {"type": "single_dim", "partitionDimension": "a", "maxRowsPerSegment": 9})"},
          events);
  std::vector<std::uint64_t> rows;
  std::ranges::transform(outcome.segments, std::back_inserter(rows), &SegmentEntry::rows);
  CHECK(rows == std::vector<std::uint64_t>{1, 9, 9, 2});
  CHECK(outcome.segments.at(3).partition.start == std::vector<Value>{"hot"});
}

TEST_CASE(
    "rows in random time order make one segment for each time chunk, and keep their order among equals") {
  constexpr int kRows = 80'000;
  constexpr int kChunks = 500;
  std::mt19937 random(2);  // NOLINT(cert-msc51-cpp,cert-msc32-c)
  std::string events;
  std::map<std::uint64_t, Lines> byTime;
  for (int row = 0; row < kRows; ++row) {
    const std::uint64_t time = random() % kChunks * 3'600'000;
    events += fmt::format(R"({{"t": {}, "v": {}}})"
                          "\n",
                          time, row);
    byTime[time].push_back(fmt::format("__time={} v={}", time, row));
  }
  Lines expected;
  for (const auto& [time, lines] : byTime) {
    expected.insert(expected.end(), lines.begin(), lines.end());
  }
  Loader loader(GENERATE(kTightMemory / 2, kGiB));
  const auto outcome = loader.run({R"("granularitySpec": {"segmentGranularity": "hour", "rollup": false},
                                      "metricsSpec": [{"type": "longSum", "name": "v", "fieldName": "v"}])"},
                                  events);
  REQUIRE(outcome.error.value_or("").empty());
  CHECK(outcome.segments.size() == kChunks);
  CHECK((loader.read(outcome.segments) == expected));
}

TEST_CASE_METHOD(Loader, "a task covers only so many time chunks, by its intervals or by its rows") {
  const auto describe = [](const std::string& granularity, std::string root = "") {
    const SpecParts parts{
        fmt::format(R"("granularitySpec": {{"intervals": ["2023/2024"], "segmentGranularity": "{}"}})",
                    granularity),
        "", "", std::move(root)};
    return describeTask(parts.json("index", R"("inputSource": {"type": "inline", "data": ""})"),
                        IngestContext::kDefaultMaxTimeChunks);
  };
  CHECK_NOTHROW(describe("day"));
  CHECK_FAILS(describe("hour"), ResourceLimit, "Use a coarser segmentGranularity");
  CHECK_NOTHROW(describe("hour", R"("context": {"maxTimeChunks": 8760})"));
  CHECK_FAILS(describe("day", R"("context": {"maxTimeChunks": 364})"), ResourceLimit,
              "more than 364 time chunks");

  const SpecParts two{.root = R"("context": {"maxTimeChunks": 2})"};
  const std::string events = R"({"t": "2024-01-01"} {"t": "2030-01-01"})";
  CHECK(run(two, events).segments.size() == 2);
  CHECK_THAT(run(two, events + R"({"t": 0})").error.value_or(""),
             Contains("The rows cover more than 2 time chunks"));
}

}  // namespace
}  // namespace henge::test
