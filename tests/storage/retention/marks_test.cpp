#include "storage/retention/filter_json.hpp"
#include "tests/storage/retention/ledger.hpp"

namespace henge::test {
namespace {

TEST_CASE("an id gives its version and partition, whatever the datasource is called") {
  const std::string stem = "a_1_2024-01-01T00:00:00.000Z_2024-01-02T00:00:00.000Z_2025-05-06T07:08:09.010Z";
  for (const auto& [suffix, partition] : {std::pair{"", 0}, {"_12", 12}}) {
    CHECK(nameOf({stem + suffix}).version == "2025-05-06T07:08:09.010Z");
    CHECK(nameOf({stem + suffix}).partition == partition);
  }
}

TEST_CASE("a choice of segments is an interval, perhaps with versions, or else ids") {
  const auto read = [](std::string_view json) {
    return readSegmentFilter("wiki", JsonDocument(json).root());
  };
  const auto byTime =
      read(R"({"interval": "1970/PT2H", "segmentIds": [], "versions": ["2024-01-01T01:00+01"]})");
  CHECK(byTime.within == hours(0, 2));
  CHECK(byTime.versions == Names{"2024-01-01T00:00:00.000Z"});
  CHECK_FALSE(byTime.ids);
  CHECK_FALSE(read(R"({"interval": "1970/1971", "versions": []})").matches(segmentOf("a", hours(0, 1))));
  CHECK(read(R"({"segmentIds": ["a"]})").ids == std::set{SegmentId{"a"}});
  CHECK_FAILS(read("{}"), InvalidInput, "either [interval] or [segmentIds]");
  CHECK_FAILS(read(R"({"segmentIds": []})"), InvalidInput, "either");
  CHECK_FAILS(read(R"({"interval": "1970/1971", "segmentIds": ["a"]})"), InvalidInput, "not both");
  CHECK_FAILS(read(R"({"segmentIds": ["a"], "versions": ["1"]})"), InvalidInput, "[versions]");
}

TEST_CASE_METHOD(Ledger, "marking unused takes a datasource's segments that lie wholly in the interval") {
  load({{"inside", hours(1, 2)}, {"across", hours(2, 4)}});
  load({{"other", hours(1, 2)}}, {}, "news");
  CHECK(commit(MarkUnused{{"wiki", hours(0, 3)}}).segments.size() == 1);
  CHECK(used() == Names{"across", "other"});
  now += 1h;
  CHECK(commit(MarkUnused{{"wiki", hours(0, 3)}}).segments.empty());
  CHECK(catalog.unused.at({"inside"}).unusedSince == kNow);

  CHECK(commit(MarkUsed{{{"inside"}, {"across"}, {"unknown"}}}).segments.size() == 1);
  CHECK(used() == Names{"inside", "across", "other"});
  CHECK(unused().empty());
}

TEST_CASE_METHOD(Ledger, "marking used does not bring back what was replaced meanwhile") {
  load({{"whole", hours(0, 1)}, {"half", hours(1, 3)}});
  commit(MarkUnused{{"wiki"}});
  load({{"new", hours(0, 2)}}, {hours(0, 2)});
  CHECK(unused() == Names{"half"});
  commit(MarkUsed{{{"whole"}, {"half"}}});
  CHECK(used() == Names{"half", "new"});
  CHECK(catalog.segments.at({"half"}).visible() == Intervals{hours(2, 3)});
}

TEST_CASE_METHOD(Ledger, "a replace leaves an unused segment that was published after its beginning") {
  const auto attempt = begin(submitOf("replace"));
  load({{"later", hours(0, 1)}});
  commit(MarkUnused{{"wiki"}});
  commit(EndTask{{"replace"}, attempt, {.replaced = {hours(0, 1)}}});
  CHECK(unused() == Names{"later"});
}

TEST_CASE_METHOD(Ledger, "a compaction does not bring back an input that was marked unused as it ran") {
  load({{"a", hours(0, 1)}, {"b", hours(1, 2)}});
  auto submit = submitOf("compact");
  submit.task.effect = TaskEffect::Swap;
  submit.task.reads = {{"wiki", {hours(0, 2)}}};
  const auto attempt = begin(submit);
  commit(MarkUnused{{"wiki", hours(0, 1)}});
  const auto ended = commit(EndTask{{"compact"}, attempt, {.segments = {segmentOf("both", hours(0, 2))}}});
  CHECK(ended.tasks.at(0).state == TaskState::Failed);
  CHECK(used() == Names{"b"});
  CHECK(unused() == Names{"a"});
}

TEST_CASE_METHOD(Ledger, "a kill takes only the unused segments that its order names") {
  load({{"x_v1", hours(0, 1)}, {"x_v2", hours(0, 1)}, {"late_v1", hours(1, 2)}, {"across_v1", hours(2, 4)}});
  load({{"other_v1", hours(0, 1)}}, {}, "news");
  commit(MarkUnused{});
  commit(MarkUsed{{{"late_v1"}}});
  now += 1ms;
  commit(MarkUnused{});
  load({{"used_v1", hours(0, 1)}});
  const auto attempt = begin(killOf("kill"));
  commit(KillBatch{{"kill"}, attempt, {{"wiki", hours(0, 3), std::nullopt, Names{"v1"}}, kNow}});
  CHECK(unused() == Names{"x_v2", "late_v1", "across_v1", "other_v1"});
  commit(KillBatch{{"kill"}, attempt, {{"wiki", hours(0, 3)}}});
  CHECK(unused() == Names{"across_v1", "other_v1"});
  commit(MarkUsed{{{"x_v1"}}});
  CHECK(used() == Names{"used_v1"});
}

TEST_CASE_METHOD(Ledger, "a kill goes earliest first, and its limit holds across its attempts") {
  load({{"d", hours(0, 1)}, {"c", hours(1, 2)}, {"b", hours(2, 3)}, {"a", hours(3, 4)}});
  commit(MarkUnused{});
  const KillOrder order{.filter = {}, .limit = 3, .batchSize = 2};
  const auto first = begin(killOf("kill"));
  commit(KillBatch{{"kill"}, first, order});
  CHECK(unused() == Names{"a", "b"});
  const auto second = commit(BeginAttempt{{"kill"}}).lastVersion;
  CHECK_FAILS(commit(KillBatch{{"kill"}, first, order}), Conflict, "has ended");
  commit(KillBatch{{"kill"}, second, order});
  commit(KillBatch{{"kill"}, second, order});
  CHECK(unused() == Names{"a"});
  const auto kills = commit(EndTask{{"kill"}, second, {}}).tasks.at(0).kills;
  CHECK(kills.segments == 3);
  CHECK(kills.batches == 2);
  CHECK_FAILS(commit(KillBatch{{"kill"}, second, {}}), Conflict, "has ended");
}

}  // namespace
}  // namespace henge::test
