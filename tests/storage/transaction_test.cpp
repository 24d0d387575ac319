#include "tests/storage/samples.hpp"

namespace henge::test {
namespace {

/// A catalog with no store behind it.
struct Ledger {
  Record commit(const Change& change, Timestamp now = kNow) {
    auto record = decide(catalog, change, now);
    catalog.apply(record);
    return record;
  }

  Version begin(const std::string& task) {
    if (!catalog.tasks.contains({task})) {
      commit(submitOf(task));
    }
    return commit(BeginAttempt{{task}}).tasks.at(0).attempt;
  }

  Record load(const SegmentEntry& segment, const Intervals& replaced = {}) {
    const auto& task = segment.file.id.value;
    return commit(EndTask{{task}, begin(task), {.segments = {segment}, .replaced = replaced}});
  }

  /// Gives the record of the beginning.
  Record beginReading(const std::string& id, TaskEffect effect, SegmentChoice choice) {
    auto submit = submitOf(id);
    submit.task.effect = effect;
    submit.task.reads = {std::move(choice)};
    commit(submit);
    return commit(BeginAttempt{{id}});
  }

  Version beginStream(const Offsets& starts) {
    const auto epoch = commit(BeginEpoch{wikiStream()}).streams.at(0).epoch;
    commit(AddPartitions{wikiStream(), epoch, starts});
    return epoch;
  }

  Record append(Version epoch, std::uint64_t generation, const Offsets& from, const Offsets& to) {
    const auto segment = segmentOf(fmt::format("streamed-{}", generation), hours(0, 24));
    return commit(AppendGeneration{wikiStream(), epoch, generation, from, to, {segment}});
  }

  [[nodiscard]] Intervals visible(const std::string& id) const {
    return catalog.segments.contains({id}) ? catalog.segments.at({id}).visible() : Intervals();
  }

  [[nodiscard]] Offsets offsets() const { return catalog.streams.at(wikiStream()).offsets; }

  Catalog catalog;
};

TEST_CASE_METHOD(Ledger, "one record ends a task and publishes its segments") {
  const auto record = load(segmentOf("a", hours(0, 24)));
  CHECK(record.position.value == 3);
  CHECK(record.tasks.at(0).state == TaskState::Succeeded);
  CHECK(record.segments.at(0).published == record.position);
  CHECK(catalog.tasks.empty());
}

TEST_CASE_METHOD(Ledger, "a replace hides its intervals only, and in its datasource only") {
  load(segmentOf("day", hours(0, 24)));
  load(segmentOf("next-day", hours(24, 48)));
  load(segmentOf("elsewhere", hours(0, 24), "other"));
  const auto record = load(segmentOf("hour", hours(5, 6)), {hours(5, 6)});
  CHECK(record.segments.size() == 2);
  CHECK(visible("day") == Intervals{hours(0, 5), hours(6, 24)});
  CHECK(visible("hour") == Intervals{hours(5, 6)});
  CHECK(visible("next-day") == Intervals{hours(24, 48)});
  CHECK(visible("elsewhere") == Intervals{hours(0, 24)});
}

TEST_CASE_METHOD(Ledger, "a segment leaves the catalog once replaces have hidden all of it") {
  load(segmentOf("day", hours(0, 24)));
  load(segmentOf("morning", hours(0, 12)), {hours(0, 12)});
  load(segmentOf("evening", hours(12, 24)), {hours(12, 24)});
  CHECK_FALSE(catalog.segments.contains({"day"}));
  CHECK(catalog.segments.size() == 2);
}

TEST_CASE_METHOD(Ledger, "a replace spares what was published after its first attempt began") {
  const auto epoch = beginStream(offsetsOf({0}));
  append(epoch, 0, offsetsOf({0}), offsetsOf({5}));
  begin("replace");
  append(epoch, 1, offsetsOf({5}), offsetsOf({9}));
  const auto attempt = begin("replace");
  load(segmentOf("appended", hours(0, 24)));
  commit(EndTask{{"replace"}, attempt, {.replaced = {hours(0, 24)}}});
  CHECK(visible("streamed-0").empty());
  CHECK(visible("streamed-1") == Intervals{hours(0, 24)});
  CHECK(visible("appended") == Intervals{hours(0, 24)});
}

TEST_CASE_METHOD(Ledger, "a failed task neither hides nor publishes") {
  load(segmentOf("old", hours(0, 24)));
  const LoadOutcome outcome{"no room", {.unparseable = 2}, {segmentOf("new", hours(0, 24))}, {hours(0, 24)}};
  const auto record = commit(EndTask{{"task"}, begin("task"), outcome});
  CHECK(record.segments.empty());
  CHECK(record.tasks.at(0).state == TaskState::Failed);
  CHECK(record.tasks.at(0).error == "no room");
  CHECK(record.tasks.at(0).rows.unparseable == 2);
}

TEST_CASE_METHOD(Ledger, "only the latest attempt can end a task, and only once") {
  const auto first = begin("task");
  const auto second = begin("task");
  CHECK_FAILS(commit(EndTask{{"task"}, first, {}}), Conflict, "later attempt");
  CHECK(commit(EndTask{{"task"}, second, {}}).tasks.at(0).attempts == 2);
  CHECK_FAILS(commit(EndTask{{"task"}, second, {}}), Conflict, "[task] is not running");
  CHECK_FAILS(commit(BeginAttempt{{"task"}}), Conflict, "[task] is not running");
}

TEST_CASE_METHOD(Ledger, "a task reads the visible rows of its time as of its beginning, earliest first") {
  load(segmentOf("z-day", hours(0, 24)));
  load(segmentOf("hour", hours(5, 6)), {hours(5, 6)});
  load(segmentOf("next-day", hours(24, 48)));
  load(segmentOf("elsewhere", hours(0, 24), "other"));
  const auto beginning = beginReading("reindex", TaskEffect::Replace, {"wiki", {hours(2, 12)}});
  load(segmentOf("late", hours(0, 24)));

  const auto inputs = inputsOf(beginning);
  REQUIRE(inputs.size() == 2);
  CHECK(inputs[0].visible() == Intervals{hours(2, 5), hours(6, 12)});
  CHECK(inputs[1].file.id.value == "hour");
  CHECK(catalog.tasks.at({"reindex"}).inputs.size() == 2);
  CHECK(visible("z-day") == Intervals{hours(0, 5), hours(6, 24)});
}

TEST_CASE_METHOD(Ledger, "a second attempt neither reads nor replaces what came during the first") {
  load(segmentOf("old", hours(0, 24)));
  beginReading("reindex", TaskEffect::Replace, {"wiki", {hours(0, 24)}});
  load(segmentOf("appended", hours(0, 24)));
  const auto again = commit(BeginAttempt{{"reindex"}});
  REQUIRE(inputsOf(again).size() == 1);
  CHECK(inputsOf(again)[0].file.id.value == "old");

  commit(EndTask{{"reindex"}, again.lastVersion, {.replaced = {hours(0, 24)}}});
  CHECK(visible("old").empty());
  CHECK(visible("appended") == Intervals{hours(0, 24)});
}

TEST_CASE_METHOD(Ledger, "a replace spares an append that was submitted later, though that ended first") {
  for (const std::string id : {"earlier", "replace", "later"}) {
    auto submit = submitOf(id);
    submit.task.effect = id == "replace" ? TaskEffect::Replace : TaskEffect::Append;
    commit(submit);
  }
  load(segmentOf("earlier", hours(0, 24)));
  load(segmentOf("later", hours(0, 24)));
  load(segmentOf("replace", hours(0, 24)), {hours(0, 24)});
  CHECK(visible("earlier").empty());
  CHECK(visible("later") == Intervals{hours(0, 24)});
}

TEST_CASE_METHOD(Ledger, "a task goes on if another datasource that it reads changes") {
  load(segmentOf("source", hours(0, 24), "other"));
  const auto attempt = beginReading("copy", TaskEffect::Replace, {"other", {hours(0, 24)}}).lastVersion;
  commit(MarkUnused{{.datasource = "other"}});
  CHECK(commit(EndTask{{"copy"}, attempt, {}}).tasks.at(0).state == TaskState::Succeeded);
}

TEST_CASE_METHOD(Ledger, "a segment goes once all of its rows are replaced, whatever its interval") {
  auto month = segmentOf("month", hours(0, 744));
  month.rowTimes = hours(3, 30);
  load(month);
  load(segmentOf("first", hours(0, 24)), {hours(0, 24)});
  CHECK(visible("month") == Intervals{hours(24, 744)});
  load(segmentOf("second", hours(24, 48)), {hours(24, 48)});
  CHECK_FALSE(catalog.segments.contains({"month"}));
}

TEST_CASE_METHOD(Ledger, "a task that names a missing segment fails as it begins") {
  load(segmentOf("day", hours(0, 24)));
  const auto task =
      beginReading("swap", TaskEffect::Swap, {"wiki", {hours(0, 24)}, {{"day"}, {"gone"}}}).tasks.at(0);
  CHECK(task.state == TaskState::Failed);
  CHECK(task.error.find("no used segment [gone]") != std::string::npos);
}

TEST_CASE_METHOD(Ledger, "a swap hides what it read, and nothing else") {
  load(segmentOf("days", hours(0, 48)));
  load(segmentOf("unnamed", hours(0, 24)));
  const auto attempt =
      beginReading("swap", TaskEffect::Swap, {"wiki", {hours(0, 24)}, {{"days"}}}).lastVersion;
  commit(EndTask{{"swap"}, attempt, {.segments = {segmentOf("merged", hours(0, 24))}}});
  CHECK(visible("days") == Intervals{hours(24, 48)});
  CHECK(visible("unnamed") == Intervals{hours(0, 24)});
  CHECK(visible("merged") == Intervals{hours(0, 24)});
}

TEST_CASE_METHOD(Ledger, "a rewrite cannot bring back rows that went while it ran") {
  load(segmentOf("day", hours(0, 24)));
  const auto effect = GENERATE(TaskEffect::Swap, TaskEffect::Replace);
  const auto attempt = beginReading("swap", effect, {"wiki", {hours(0, 24)}}).lastVersion;
  if (GENERATE(true, false)) {
    load(segmentOf("hour", hours(5, 6)), {hours(5, 6)});
  } else {
    commit(MarkUnused{{.datasource = "wiki"}});
  }
  const auto record = commit(EndTask{{"swap"}, attempt, {.segments = {segmentOf("merged", hours(0, 24))}}});
  CHECK(record.tasks.at(0).state == TaskState::Failed);
  CHECK(record.segments.empty());
}

TEST_CASE_METHOD(Ledger, "a task that was stopped cannot publish") {
  const auto attempt = begin("running");
  commit(submitOf("waiting"));
  auto elsewhere = submitOf("elsewhere");
  elsewhere.task.datasource = "other";
  commit(elsewhere);

  const auto record = commit(StopTasks{std::string("wiki"), "enough"});
  CHECK(record.tasks.size() == 2);
  CHECK(record.tasks.at(0).error == "enough");
  CHECK(catalog.tasks.size() == 1);
  CHECK_FAILS(commit(EndTask{{"running"}, attempt, {}}), Conflict, "is not running");
  CHECK_FAILS(commit(StopTasks{TaskId{"running"}, "again"}), NotFound, "No such task");
}

TEST_CASE_METHOD(Ledger, "versions rise even if the clock stands still or goes back") {
  const auto issueAt = [&](Timestamp now) { return commit(BeginEpoch{wikiStream()}, now).lastVersion.value; };
  CHECK(issueAt(kNow) == kNow);
  CHECK(issueAt(kNow) == kNow + 1ms);
  CHECK(issueAt(kNow - 1h) == kNow + 2ms);
  CHECK(begin("task").value == kNow + 3ms);
  CHECK(issueAt(kNow + 1h) == kNow + 1h);
}

TEST_CASE_METHOD(Ledger, "a generation moves the offsets with its segments") {
  const auto epoch = beginStream(offsetsOf({10, 20}));
  const auto record = append(epoch, 0, offsetsOf({10}), offsetsOf({15}));
  CHECK(offsets() == offsetsOf({15, 20}));
  CHECK(record.streams.at(0).generation == 1);
  CHECK(record.segments.at(0).stream.value().generation == 0);
}

TEST_CASE_METHOD(Ledger, "a generation is refused unless it begins where the last one ended") {
  const auto epoch = beginStream(offsetsOf({10}));
  CHECK_FAILS(append(epoch, 0, offsetsOf({9}), offsetsOf({15})), Conflict, "have moved");
  CHECK_FAILS(append(epoch, 0, offsetsOf({11}), offsetsOf({15})), Conflict, "have moved");
  CHECK_FAILS(append(epoch, 0, {}, offsetsOf({15})), Conflict, "have moved");
  CHECK_FAILS(append(epoch, 0, offsetsOf({10, 0}), offsetsOf({15, 5})), Conflict, "have moved");
  CHECK_FAILS(append(epoch, 1, offsetsOf({10}), offsetsOf({15})), Conflict, "have moved");
  append(epoch, 0, offsetsOf({10}), offsetsOf({15}));
  CHECK_FAILS(append(epoch, 0, offsetsOf({10}), offsetsOf({15})), Conflict, "have moved");
}

TEST_CASE_METHOD(Ledger, "a new epoch fences the old one, and keeps the offsets that are known") {
  const auto old = beginStream(offsetsOf({10}));
  const auto current = beginStream(offsetsOf({99, 7}));
  CHECK(offsets() == offsetsOf({10, 7}));
  CHECK_FAILS(append(old, 0, offsetsOf({10}), offsetsOf({15})), Conflict, "taken over");
  CHECK_FAILS(commit(AddPartitions{wikiStream(), old, offsetsOf({1, 2, 3})}), Conflict, "taken over");
  CHECK(append(current, 0, offsetsOf({10}), offsetsOf({15})).segments.size() == 1);
}

TEST_CASE_METHOD(Ledger, "offsets outlive their supervisor") {
  commit(PutSupervisor{{wikiStream(), "{}"}});
  beginStream(offsetsOf({10}));
  commit(EndSupervisor{{"edits"}});
  CHECK(catalog.supervisors.empty());
  CHECK(offsets() == offsetsOf({10}));
  CHECK_FAILS(commit(EndSupervisor{{"edits"}}), NotFound, "no supervisor [edits]");
}

}  // namespace
}  // namespace henge::test
