#include "tests/ingest/rollup_model.hpp"
#include "tests/support/temporary_folder.hpp"

namespace henge::test {
namespace {

using Catch::Contains;

/// A file of many blocks, if memory is small.
struct ModelledFile {
  ModelledFile() {
    std::string events;
    for (int count = 0; count < 40'000; ++count) {
      events += model.nextEvent();
    }
    path = writeFile(folder.path() / "events.json", events + "no event\n");
  }

  [[nodiscard]] BatchSpec spec(std::string tuning) const {
    auto spec = SpecParts{RollupModel::kSchema, "", std::move(tuning)}.batch();
    spec.input = localFiles({path});
    return spec;
  }

  RollupModel model;
  TemporaryFolder folder;
  Path path;
};

TEST_CASE_METHOD(ModelledFile, "rollup agrees with a naive model, however it is tuned") {
  for (const auto* tuning : {"", R"("maxRowsInMemory": 1)", R"("maxBytesInMemory": 1)",
                             R"("partitionsSpec": {"type": "dynamic", "maxRowsPerSegment": 1000})"}) {
    CAPTURE(tuning);
    Loader loader(24 * kMiB);
    const auto outcome = loader.run(spec(tuning));
    REQUIRE(outcome.error.value_or("").empty());
    auto rows = loader.read(outcome.segments);
    std::ranges::sort(rows);
    CHECK((rows == model.rows()));
    CHECK(outcome.rows.processed == 40'000);
    CHECK(outcome.rows.bytes == std::filesystem::file_size(path));
    CHECK(outcome.rows.samples.at(0).place == path.string() + ", line 40001");
    CHECK(std::ranges::max(outcome.segments, {}, &SegmentEntry::rows).rows <=
          spec(tuning).tuning.maxRowsPerSegment);
    CHECK(loader.files.list("/spill").empty());
    CHECK(loader.memory.availableBytes() == loader.memory.limitBytes());
  }
}

TEST_CASE_METHOD(ModelledFile, "with too little memory to sort a day at once, each event still counts once") {
  Loader loader(2 * kMiB);
  const auto outcome = loader.run(spec(""));
  REQUIRE(outcome.error.value_or("").empty());
  CHECK(outcome.segments.size() > 2);
  const auto rows = loader.read(outcome.segments);
  const auto eventsByKey = [](const Lines& lines) {
    std::map<std::string, std::int64_t> events;
    for (const auto& line : lines) {
      const auto metrics = line.find(" events=");
      events[line.substr(0, metrics)] += std::stoll(line.substr(line.find('=', metrics) + 1));
    }
    return events;
  };
  CHECK((eventsByKey(rows) == eventsByKey(model.rows())));
  CHECK((loader.read(loader.run(spec("")).segments) == rows));
  CHECK_THAT(Loader(64 * kKiB).run(spec("")).error.value_or(""), Contains("memory"));
}

TEST_CASE_METHOD(Loader, "without rollup, equal rows stay, sorted by time and then dimensions") {
  CHECK(load(R"("granularitySpec": {"rollup": false, "queryGranularity": "second"},
                "metricsSpec": [{"type": "count", "name": "n"}])",
             R"({"t": 1500, "x": "a"} {"t": 1, "x": "b"} {"t": 2, "x": "b"} {"t": 3} {"t": -1})") ==
        Lines{"__time=-1000 n=1", "__time=0 n=1", "__time=0 x=b n=1", "__time=0 x=b n=1",
              "__time=1000 x=a n=1"});
}

TEST_CASE_METHOD(Loader, "segments have Druid's ids, and replace their own intervals unless they append") {
  const auto* events = R"({"t": "2024-01-01T01"} {"t": "2024-01-01T02"} {"t": "2024-01-03"})";
  const auto outcome = run({.tuning = R"("maxRowsPerSegment": 1)"}, events);
  REQUIRE(outcome.segments.size() == 3);
  const std::string id = "events_2024-01-01T00:00:00.000Z_2024-01-02T00:00:00.000Z_1970-01-01T00:00:00.001Z";
  CHECK(outcome.segments[0].file.id.value == id);
  CHECK(outcome.segments[1].file.id.value == id + "_1");
  CHECK(outcome.replaced == Intervals{parseInterval("2024-01-01/P1D"), parseInterval("2024-01-03/P1D")});
  CHECK(run({.io = R"("appendToExisting": true)"}, events).replaced.empty());
}

TEST_CASE_METHOD(Loader, "a week does not carry rows out of their month's segment") {
  CHECK(load(R"("granularitySpec": {"segmentGranularity": "month", "queryGranularity": "week"})",
             R"({"t": "1970-01-02"})") == Lines{"__time=0"});
}

TEST_CASE_METHOD(Loader, "rows outside the intervals are thrown away, and dropExisting empties the rest") {
  const auto* schema = R"("granularitySpec": {"intervals": ["2024-01-01/2024-01-04"]})";
  const auto* outside = R"({"t": "2023-12-31T23:59:59.999"} {"t": "2024-01-04"})";
  const auto events = std::string(outside) + R"({"t": "2024-01-01"})";
  const SpecParts dropping{schema, R"("dropExisting": true)"};

  const auto outcome = run({schema}, events);
  CHECK(outcome.rows.thrownAway == 2);
  CHECK(outcome.rows.processed == 1);
  CHECK(outcome.replaced == Intervals{parseInterval("2024-01-01/P1D")});
  CHECK(run(dropping, events).replaced == Intervals{parseInterval("2024-01-01/P3D")});
  CHECK(run(dropping, "").replaced == Intervals{parseInterval("2024-01-01/P3D")});
  CHECK_THAT(run(dropping, "junk").error.value_or(""), Contains("1 could not be parsed"));
  CHECK_THAT(run(dropping, outside).error.value_or(""), Contains("all 2 lie outside"));
  CHECK_THAT(run({schema}, outside).error.value_or(""), Contains("all 2 lie outside"));
  CHECK_THAT(run({schema}, "\n").error.value_or(""), Contains("the input is empty"));
}

TEST_CASE_METHOD(Loader, "bad rows and bad values count against maxParseExceptions") {
  const auto error = [&](const char* tuning) {
    const SpecParts parts{R"("dimensionsSpec": {"dimensions": [{"name": "x", "type": "long"}]})", "", tuning};
    return run(parts, "{\"t\": 0}\n{\"t\": 0, \"x\": \"many\"}\njunk").error.value_or("");
  };
  CHECK(error(R"("maxParseExceptions": 2)").empty());
  CHECK_THAT(error(R"("maxParseExceptions": 1)"),
             Contains("line 2: Field [x] holds [many], which is no LONG"));
  CHECK_THAT(error(R"("maxParseExceptions": 9, "reportParseExceptions": true)"), Contains("allows 0"));
}

TEST_CASE_METHOD(Loader, "the limit on discovered dimensions holds within a file and across files") {
  const auto eventWith = [](char prefix) {
    std::string event = R"({"t": 0)";
    for (std::size_t key = 0; key <= DataSchema::kMaxColumns / 2; ++key) {
      event += fmt::format(R"(, "{}{}": 1)", prefix, key);
    }
    return event + "}\n";
  };
  const TemporaryFolder folder;
  auto spec = SpecParts().batch();
  spec.input = localFiles(
      {writeFile(folder.path() / "a", eventWith('a')), writeFile(folder.path() / "b", eventWith('b'))});
  CHECK_THAT(run(spec).error.value_or(""), Contains("more than 4096 different fields"));
  CHECK_THAT(run({}, eventWith('a') + eventWith('b')).rows.samples.at(0).problem,
             Contains("more than 4096 different fields"));
}

TEST_CASE_METHOD(Loader, "a load whose upload fails publishes nothing") {
  files.failAfter(0);
  const auto outcome = run({}, R"({"t": 0})");
  CHECK(outcome.error.value_or("") == "The disk has failed");
  CHECK(outcome.segments.empty());
  CHECK(outcome.replaced.empty());
}

}  // namespace
}  // namespace henge::test
