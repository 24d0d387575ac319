#include "tests/ingest/rollup_model.hpp"
#include "tests/support/temporary_folder.hpp"

namespace henge::test {
namespace {

using Catch::Contains;

struct SharedLoad {
  Path writeEvents(const std::string& name, int count, const std::string& ending = "") {
    std::string events;
    while (count-- > 0) {
      events += model.nextEvent();
    }
    return writeFile(folder.path() / name, events + ending);
  }

  /// Runs three peons, of different memory, in turn.
  LoadOutcome load(std::string tuning, const std::function<void()>& afterEachPeon = [] {}) {
    const auto source = fmt::format(R"("inputSource": {{"type": "local", "baseDir": "{}", "filter": "*"}})",
                                    folder.path().string());
    const auto spec = SpecParts{RollupModel::kSchema, "", std::move(tuning)}.json("index_parallel", source);
    const Version version{fromMillis(++loader.versions)};
    NextRound next = std::vector<LoadOrder>();
    for (std::uint32_t index = 0; index < 3; ++index) {
      std::get<1>(next).push_back({.spec = spec, .attempt = version, .share = {index, 3}});
    }
    rowsOfPeons.clear();
    while (const auto* orders = std::get_if<std::vector<LoadOrder>>(&next)) {
      std::vector<LoadOutcome> outcomes;
      for (const auto& order : *orders) {
        MemoryBudget memory((16 * kMiB) << order.share.index);
        outcomes.push_back(runTask(
            order, {{memory, loader.threads, loader.clock}, loader.files, "/spill", *loader.deepStorage}));
        REQUIRE(outcomes.back().error.value_or("").empty());
        rowsOfPeons.push_back(outcomes.back().rows.processed);
        afterEachPeon();
      }
      next = gatherRound(*orders, std::move(outcomes));
    }
    return std::get<LoadOutcome>(next);
  }

  RollupModel model;
  TemporaryFolder folder;
  Loader loader;
  std::vector<std::uint64_t> rowsOfPeons;
};

TEST_CASE_METHOD(SharedLoad, "peons share one large file, and each event counts once") {
  const auto path = writeEvents("events.json", 9000, "junk\n");
  const auto outcome = load(R"("splitHintSpec": {"type": "maxSize", "maxSplitSize": "32KiB"})");
  CHECK(std::ranges::min(rowsOfPeons) > 2500);
  CHECK(outcome.rows.processed == 9000);
  CHECK(outcome.rows.bytes == std::filesystem::file_size(path));
  CHECK(outcome.rows.samples.at(0).place == path.string() + ", line 9001");
  CHECK_FALSE(outcome.replaced.empty());
  std::set<SegmentId> ids;
  std::ranges::transform(outcome.segments, std::inserter(ids, ids.end()),
                         [](const auto& entry) { return entry.file.id; });
  CHECK(ids.size() == outcome.segments.size());
}

TEST_CASE_METHOD(SharedLoad, "a second round gives shared files perfect rollup") {
  writeEvents("large.json", 4000);
  for (int file = 0; file < 7; ++file) {
    writeEvents(fmt::format("small-{}.json", file), 50);
  }
  const auto outcome = load(
      R"("splitHintSpec": {"maxSplitSize": 50000, "maxNumFiles": 2}, "partitionsSpec": {"type": "hashed", "numShards": 2})");
  CHECK(rowsOfPeons.size() == 6);
  CHECK(outcome.rows.processed == 4350);
  auto rows = loader.read(outcome.segments);
  std::ranges::sort(rows);
  CHECK((rows == model.rows()));
}

TEST_CASE_METHOD(SharedLoad, "small files go to the peons in splits of maxNumFiles") {
  for (int file = 0; file < 5; ++file) {
    writeEvents(fmt::format("{}.json", file), 10);
  }
  CHECK(load(R"("splitHintSpec": {"maxNumFiles": 2})").rows.processed == 50);
  CHECK(rowsOfPeons == std::vector<std::uint64_t>{20, 20, 10});
  CHECK(load("").rows.processed == 50);
  CHECK(rowsOfPeons == std::vector<std::uint64_t>{50, 0, 0});
}

TEST_CASE_METHOD(SharedLoad, "limits hold for all the peons together, who must see the same files") {
  writeEvents("a.json", 1, "junk\n");
  writeEvents("b.json", 1, "junk\n");
  CHECK_THAT(load(R"("splitHintSpec": {"maxNumFiles": 1}, "maxParseExceptions": 1)").error.value_or(""),
             Contains("2 rows were bad"));
  const auto outcome = load("", [&] { writeEvents("c.json", 1); });
  CHECK_THAT(outcome.error.value_or(""), Contains("do not see the same input"));
  CHECK(outcome.segments.empty());
}

}  // namespace
}  // namespace henge::test
