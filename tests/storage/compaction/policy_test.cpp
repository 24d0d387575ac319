#include "storage/compaction_policy.hpp"
#include "tests/storage/samples.hpp"

namespace henge::test {
namespace {

constexpr std::uint32_t kConfigFingerprint = 7;

/// A catalog in which each chosen job is done at once, into one segment.
struct CompactedCatalog {
  SegmentEntry& add(Interval interval, std::uint64_t rows, const std::string& datasource = "wiki") {
    auto segment = segmentOf(fmt::format("{:06}", ++catalog.position.value), interval, datasource);
    segment.rows = segment.file.bytes = rows;
    segment.published = catalog.position;
    segment.created = round.now;
    return catalog.segments[segment.file.id] = segment;
  }

  ConfiguredRule& configure(const std::string& datasource = "wiki") {
    return std::get<ConfiguredRule>(policy.rules[datasource] = ConfiguredRule{kConfigFingerprint});
  }

  [[nodiscard]] std::vector<CompactionJob> jobs() const { return chooseCompactions(catalog, policy, round); }

  [[nodiscard]] std::vector<Interval> chosen() const {
    std::vector<Interval> intervals;
    std::ranges::transform(jobs(), std::back_inserter(intervals), &CompactionJob::interval);
    return intervals;
  }

  void runRound() {
    for (const auto& job : jobs()) {
      std::uint64_t rows = 0;
      std::erase_if(catalog.segments, [&](const auto& entry) {
        const bool isInput = job.segments.empty() ? entry.second.interval.overlaps(job.interval)
                                                  : std::ranges::count(job.segments, entry.first) > 0;
        rows += isInput ? entry.second.rows : 0;
        return isInput;
      });
      add(job.interval, rows).compactedAs = kConfigFingerprint;
      rowsRewritten += rows;
    }
    round.now += round.period;
  }

  Catalog catalog;
  CompactionPolicy policy{{{"wiki", SmallSegmentRule{5'000'000}}}, {.slotRatio = 1}};
  CompactionRound round{kNow, 30s, 100};
  std::uint64_t rowsRewritten = 0;
};

TEST_CASE_METHOD(CompactedCatalog, "a chunk that keeps growing costs a logarithmic number of rewrites") {
  const auto pause = GENERATE(as<Millis>(), 1min, 6min, 1h);
  constexpr std::uint64_t kHandoffs = 1024;
  std::size_t mostSegments = 0;
  for (std::uint64_t handoff = 0; handoff < kHandoffs; ++handoff) {
    add(hours(0, 24), 100);
    runRound();
    round.now += pause;
    runRound();
    mostSegments = std::max(mostSegments, catalog.segments.size());
  }
  CHECK(rowsRewritten <= 100 * kHandoffs * std::bit_width(kHandoffs));
  CHECK(mostSegments <= std::bit_width(kHandoffs) + 4);

  add(hours(0, 24), 100);
  for (int day = 0; day < 90; ++day) {
    round.now += 24h;
    runRound();
  }
  CHECK(catalog.segments.size() == 1);
}

TEST_CASE_METHOD(CompactedCatalog, "late events do not have a large segment rewritten") {
  const auto large = add(hours(0, 24), 1'000'000).file.id;
  for (int day = 0; day < 100; ++day) {
    add(hours(0, 24), 1);
    round.now += 24h;
    runRound();
  }
  CHECK(catalog.segments.contains(large));
  CHECK(catalog.segments.size() <= 3);
}

TEST_CASE_METHOD(CompactedCatalog, "a few small segments wait for more, for quiet, or to be asked for") {
  add(hours(0, 24), 10);
  add(hours(0, 24), 10);
  add(hours(0, 24), 1000);
  CHECK(jobs().empty());
  CHECK(compactionStatusOf(catalog, policy).at("wiki").awaiting.bytes == 1020);
  round.now += 10 * round.period;
  CHECK(jobs().at(0).segments.size() == 2);
  policy.asked = round.now;
  CHECK(jobs().at(0).segments.size() == 3);
}

TEST_CASE_METHOD(CompactedCatalog, "the default merges only what makes one segment of the same kind") {
  policy.rules["wiki"] = SmallSegmentRule{100};
  policy.asked = round.now;
  auto& one = add(hours(0, 24), 50);
  auto& other = add(hours(0, 24), 50);
  one.columns = other.columns = {{"x", {ValueType::Long}}};
  REQUIRE(jobs().size() == 1);
  const std::vector<std::function<void()>> changes{
      [&] { other.rows = 51; },
      [&] { other.interval = hours(0, 1); },
      [&] { other.datasource = "batch"; },
      [&] { other.columns[0].second.type = ValueType::String; },
      [&] { other.rollup.metrics = {{"x", "count"}}; },
      [&] { other.rollup.enabled = false; },
      [&] { other.rollup.granularity = Granularity::every(1h); },
      [&] { other.partition.kind = PartitionBounds::Kind::Range; },
      [&] {
        other.published = one.published;
        other.compactedAs = one.compactedAs = 1;
      }};
  changes.at(GENERATE(range(0, 9)))();
  CHECK(jobs().empty());
  CHECK(compactionStatusOf(catalog, policy).at("wiki").awaiting.segments == 0);
}

TEST_CASE_METHOD(CompactedCatalog, "a config takes the newest chunk first, and settles") {
  configure();
  for (const int hour : {1, 0, 2, 1}) {
    add(hours(hour, hour + 1), 10);
  }
  CHECK(chosen() == std::vector{hours(2, 3), hours(1, 2), hours(0, 1)});
  runRound();
  round.now += 1000h;
  policy.asked = round.now;
  CHECK(jobs().empty());
  CHECK(compactionStatusOf(catalog, policy).at("wiki").compacted.intervals == 3);

  round.now += 1s;
  add(hours(1, 2), 1);
  CHECK(jobs().empty());
  round.now += 10 * round.period;
  CHECK(chosen() == std::vector{hours(1, 2)});
  configure().fingerprint = kConfigFingerprint + 1;
  CHECK(jobs().size() == 3);
}

TEST_CASE_METHOD(CompactedCatalog, "a config skips the latest time, listed intervals and large chunks") {
  auto& rule = configure();
  rule.skipOffsetFromLatest = {.exact = 90min};
  rule.skipIntervals = {hours(0, 1)};
  rule.maxInputBytes = 15;
  for (const int hour : {0, 1, 2, 2, 3, 4, 5}) {
    add(hours(hour, hour + 1), 10);
  }
  CHECK(chosen() == std::vector{hours(3, 4), hours(1, 2)});
  const auto status = compactionStatusOf(catalog, policy).at("wiki");
  CHECK((status.skipped.intervals == 4 && status.skipped.segments == 5 && status.awaiting.bytes == 20));
}

TEST_CASE_METHOD(CompactedCatalog, "segments that straddle a config's chunks do not join them into one") {
  configure().segmentGranularity = Granularity::every(10h);
  for (int hour = 0; hour < 28; hour += 7) {
    add(hours(hour, hour + 7), 10);
  }
  CHECK(chosen() == std::vector{hours(20, 30), hours(10, 20), hours(0, 10)});
}

TEST_CASE_METHOD(CompactedCatalog, "compaction leaves alone what is paused, or being replaced or compacted") {
  configure();
  for (int hour = 0; hour < 4; ++hour) {
    add(hours(hour, hour + 1), 10);
  }
  const auto addTask = [&](const std::string& id, TaskEffect effect, std::optional<Intervals> scope) {
    catalog.tasks[{id}] = {
        .id = {id}, .type = "", .datasource = "wiki", .effect = effect, .scope = std::move(scope)};
  };
  round.paused["wiki"] = {hours(0, 1)};
  addTask("replace", TaskEffect::Replace, Intervals{hours(1, 2)});
  addTask("compact", TaskEffect::Swap, Intervals{hours(2, 3)});
  addTask("append", TaskEffect::Append, std::nullopt);
  CHECK(chosen() == std::vector{hours(3, 4)});
  policy.limits.maxSlots = 1;
  CHECK(jobs().empty());
  policy.limits.maxSlots = 2;
  addTask("replace of unknown time", TaskEffect::Replace, std::nullopt);
  CHECK(jobs().empty());
}

TEST_CASE_METHOD(CompactedCatalog, "the slots cap the jobs, and a priority datasource comes first") {
  configure();
  configure("urgent");
  add(hours(0, 1), 10, "urgent");
  for (int hour = 1; hour < 9; ++hour) {
    add(hours(hour, hour + 1), 10);
  }
  round.workerSlots = 10;
  policy.limits = {.slotRatio = 0.35, .priorityDatasource = "urgent"};
  CHECK(chosen() == std::vector{hours(0, 1), hours(8, 9), hours(7, 8)});
  policy.limits = {.slotRatio = 1, .maxSlots = 2};
  CHECK(jobs().size() == 2);
  policy.limits = {.slotRatio = 0};
  CHECK(jobs().size() == 1);
  round.workerSlots = 0;
  CHECK(jobs().empty());
}

TEST_CASE("the pause after a failed compaction doubles, up to a limit") {
  CHECK(pauseAfterFailures(1, 30s) == 1min);
  CHECK(pauseAfterFailures(2, 30s) == 2min);
  CHECK(pauseAfterFailures(1000, 30s) == 512min);
}

}  // namespace
}  // namespace henge::test
