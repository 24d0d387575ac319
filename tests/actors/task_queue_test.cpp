#include "actors/overlord/task_queue.hpp"

#include "tests/storage/samples.hpp"

namespace henge::test {
namespace {

struct QueueOfTasks {
  using Ids = std::vector<std::string>;

  TaskEntry& add(const std::string& id, TaskEffect effect, std::optional<Intervals> scope = std::nullopt) {
    const TaskEntry task{.id = {id},
                         .type = "index",
                         .datasource = "wiki",
                         .effect = effect,
                         .submitted = {tasks.size() + 1},
                         .scope = std::move(scope)};
    return tasks.emplace(task.id, task).first->second;
  }

  [[nodiscard]] QueueMoves plan() const { return planQueue(tasks, holders, workers); }

  [[nodiscard]] Ids started() const {
    Ids ids;
    for (const auto& [task, nodes] : plan().starts) {
      ids.push_back(task->id.value);
    }
    return ids;
  }

  std::map<TaskId, TaskEntry> tasks;
  SlotHolders holders;
  std::vector<NodeInfo> workers{{.id = {"a"}, .taskSlots = 2}};
};

TEST_CASE_METHOD(QueueOfTasks, "rewrites of the same time go in order, and all else goes beside them") {
  workers[0].taskSlots = 9;
  add("monday", TaskEffect::Replace, {{hours(0, 24)}});
  add("both", TaskEffect::Replace, {{hours(0, 48)}}).priority = 99;
  add("tuesday", TaskEffect::Replace, {{hours(24, 48)}});
  add("wednesday", TaskEffect::Replace, {{hours(48, 72)}});
  add("any time", TaskEffect::Replace);
  add("append", TaskEffect::Append, {{hours(0, 24)}});
  add("elsewhere", TaskEffect::Replace).datasource = "other";
  add("compaction", TaskEffect::Swap, {{hours(100, 101)}});
  CHECK(started() == Ids{"monday", "wednesday", "append", "elsewhere"});
  CHECK(plan().waiting == std::set<TaskId>{{"both"}, {"tuesday"}, {"any time"}, {"compaction"}});
  CHECK(plan().cancellations.empty());
}

TEST_CASE_METHOD(QueueOfTasks, "a replace cancels the swaps of its time, and starts once they have ended") {
  add("running", TaskEffect::Swap, {{hours(0, 24)}});
  holders[{"running"}] = {true, {{"a"}}};
  add("queued", TaskEffect::Swap, {{hours(24, 48)}});
  add("apart", TaskEffect::Swap, {{hours(48, 72)}});
  add("replace", TaskEffect::Replace, {{hours(23, 25)}});
  CHECK(plan().cancellations ==
        std::map<TaskId, TaskId>{{{"running"}, {"replace"}}, {{"queued"}, {"replace"}}});
  CHECK(started() == Ids{"apart"});
  tasks.erase({"running"});
  tasks.erase({"queued"});
  CHECK(started() == Ids{"replace", "apart"});
}

TEST_CASE_METHOD(QueueOfTasks, "a slot goes to the highest priority, then to the first") {
  add("low", TaskEffect::Append).priority = 49;
  add("usual", TaskEffect::Append);
  add("also usual", TaskEffect::Append);
  add("urgent", TaskEffect::Append).priority = 51;
  CHECK(started() == Ids{"urgent", "usual"});
}

TEST_CASE_METHOD(QueueOfTasks, "swaps take no slot from loads, and a kill needs none") {
  for (const int hour : {1, 2, 3}) {
    add(fmt::format("swap {}", hour), TaskEffect::Swap, {{hours(hour, hour + 1)}}).priority = 99;
  }
  for (const auto* id : {"load 1", "load 2", "load 3"}) {
    add(id, TaskEffect::Append);
  }
  add("kill", TaskEffect::Kill);
  CHECK(started() == Ids{"swap 1", "swap 2", "load 1", "load 2", "kill"});
  workers.clear();
  CHECK(started() == Ids{"kill"});
}

TEST_CASE_METHOD(QueueOfTasks, "a parallel task gets one slot on each of the least busy workers") {
  workers.push_back({.id = {"b"}, .taskSlots = 2});
  workers.push_back({.id = {"c"}, .taskSlots = 2});
  holders[{"busy"}] = {false, {{"a"}}};
  add("two", TaskEffect::Append).maxPeons = 2;
  add("many", TaskEffect::Append).maxPeons = 9;
  add("late", TaskEffect::Append);
  const auto starts = plan().starts;
  REQUIRE(starts.size() == 2);
  CHECK(starts[0].second == std::vector<const NodeInfo*>{&workers[1], &workers[2]});
  CHECK(starts[1].second.size() == 3);
}

TEST_CASE_METHOD(QueueOfTasks, "an attempt counts against a task only if one of its workers is gone") {
  auto& task = add("load", TaskEffect::Append);
  CHECK_FALSE(isLastAttemptExcused(task, workers));
  task.attempts = 3;
  task.workers = {"a"};
  CHECK(isLastAttemptExcused(task, workers));
  task.workers = {"a", "b"};
  CHECK_FALSE(isLastAttemptExcused(task, workers));

  CHECK(isOutOfAttempts(task));
  task.attemptsExcused = 1;
  CHECK_FALSE(isOutOfAttempts(task));
  task.attempts = task.attemptsExcused = 10;
  CHECK(isOutOfAttempts(task));
}

}  // namespace
}  // namespace henge::test
