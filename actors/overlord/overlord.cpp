#include "actors/overlord/overlord.hpp"

#include "actors/overlord/disabled_workers.hpp"
#include "actors/overlord/kill_runner.hpp"
#include "actors/overlord/task_runner.hpp"
#include "base/iso_time.hpp"
#include "base/log.hpp"

namespace henge {
namespace {

/// How long a client waits for the catalog to come back.
constexpr Millis kCommitPatience = 15s;
constexpr Millis kSupervisorStartPause = 20ms;
/// Nodes that live find each other again well within this.
constexpr Millis kWorkerArrivalGrace = 3s;
constexpr std::size_t kMaxWaitingTasks = 10'000;

std::optional<StreamProgress> totalProgressOf(const std::vector<GroupReport>& groups) {
  std::optional<StreamProgress> total;
  const auto add = [&](const StreamProgress& progress) {
    total ? total->add(progress) : void(total = progress);
  };
  for (const auto& group : groups) {
    if (group.progress) {
      add(*group.progress);
    }
    if (group.problem) {
      add({.problems = {*group.problem}});
    }
  }
  return total;
}

SupervisorReport supervisorReportOf(const SupervisorId& id, const SupervisorState& state,
                                    std::vector<GroupReport> groups) {
  auto progress = totalProgressOf(groups);
  auto supervisor = state.supervisor;
  for (const auto& stream : state.streams) {
    if (!supervisor && stream.log && progress && !progress->problems.empty()) {
      supervisor = stream.log->supervisor;
    }
  }
  if (!supervisor) {
    fail(ErrorKind::NotFound, "There is no supervisor [{}]", excerpt(id.value));
  }
  return {std::move(*supervisor), std::move(progress), std::move(groups), state.streams, !state.supervisor};
}

}  // namespace

Overlord::Overlord(const Services& services, Position term) : services_(services) {
  services_.overlordTerm = term;
}

Overlord::~Overlord() {
  for (const auto& [id, runner] : runners_) {
    stopActor(runner.actor);
  }
  supervision_.stopAll();
}

void Overlord::on(DirectoryChanged message) {
  const bool wasAlone = directory_.nodes.size() <= 1;
  directory_ = std::move(message.directory);
  colleagues_.pointAt(directory_, services_.runtime);
  const auto metadata = directory_.find(&NodeInfo::metadata);
  // These are the signs that it is this node that has come or been away, and not the workers.
  if (metadata != follower_.metadata() || wasAlone != (directory_.nodes.size() <= 1)) {
    settles_ = now() + kWorkerArrivalGrace;
    after(kWorkerArrivalGrace, [this] { reconcile(); });
  }
  if (metadata != follower_.metadata()) {
    follower_.follow(metadata);
  }
  reconcile();
}

bool Overlord::isSettled() const {
  const bool isUnreachable = directory_.nodes.size() == 1 && directory_.nodes.front().address.port == 0;
  return isUnreachable || now() >= settles_;
}

bool Overlord::awaitsWorkersOf(const TaskEntry& task) const {
  return task.attempts > 0 && !isSettled() && !isLastAttemptExcused(task, directory_.nodes);
}

void Overlord::commit(Change change, Callback<Record> then) {
  insist(colleagues_.metadata, services_.commitOf(std::move(change)), std::move(then), kCommitPatience);
}

void Overlord::on(PostTask message, const Reply<TaskId>& reply) {
  if (catalog().tasks.size() >= kMaxWaitingTasks) {
    fail(ErrorKind::ResourceLimit, "{} tasks are waiting already, which is the limit", kMaxWaitingTasks);
  }
  auto& task = message.task.task;
  if (task.id.value.empty()) {
    task.id = {fmt::format("{}_{}_{:08x}_{}", task.type, task.datasource,
                           static_cast<std::uint32_t>(services_.random.next()),
                           formatTime(services_.runtime.clock().now()))};
  }
  commit(std::move(message.task),
         reply.unlessFailed([reply](const Record& record) { reply(record.tasks.at(0).id); }));
}

void Overlord::addProgress(TaskEntry& task) const {
  const auto runner = runners_.find(task.id);
  const bool hasRunner = runner != runners_.end() && runner->second.actor;
  if (task.state != TaskState::Running) {
    // Its runner ends once every broker has the rows.
    if (hasRunner && task.state == TaskState::Succeeded) {
      task.state = TaskState::Running;
      task.progress.stage = TaskStage::Publishing;
    }
    return;
  }
  if (const auto progress = progress_.find(task.id); progress != progress_.end()) {
    task.progress.advanceTo(progress->second);
  }
  if (hasRunner) {
    task.progress.stage = std::max(task.progress.stage, TaskStage::Preparing);
  } else {
    task.progress.stage = waiting_.contains(task.id) ? TaskStage::Waiting : TaskStage::Pending;
    task.progress.peons.clear();
  }
  task.rows = task.progress.rows();
}

void Overlord::awaitEarlierSuccesses() {
  if (earlierSuccesses_ != EarlierSuccesses::Unknown) {
    return;
  }
  earlierSuccesses_ = EarlierSuccesses::Awaited;
  insist(colleagues_.coordinator, AwaitQueryable{catalog().position},
         [this](const Result<Done>& /*switched*/) {
           earlierSuccesses_ = EarlierSuccesses::Queryable;
           earlyAskers_.answerAll();
         });
}

void Overlord::whenSuccessIsTrue(bool tellsOfSuccess, const Callback<Done>& answer) {
  if (!tellsOfSuccess || earlierSuccesses_ == EarlierSuccesses::Queryable) {
    answer(Done{});
    return;
  }
  earlyAskers_.hold([this, answer] {
    earlierSuccesses_ == EarlierSuccesses::Queryable
        ? answer(Done{})
        : answer(Error(ErrorKind::Unavailable,
                       "The overlord has yet to hear that the brokers have the tasks' rows"));
  });
}

void Overlord::on(GetTask message, const Reply<TaskEntry>& reply) {
  request(colleagues_.metadata, std::move(message), reply.unlessFailed([this, reply](TaskEntry task) {
    addProgress(task);
    whenSuccessIsTrue(task.state == TaskState::Succeeded,
                      reply.unlessFailed([reply, task](Done) { reply(task); }));
  }));
}

void Overlord::on(ListTasks message, const Reply<std::vector<ListedTask>>& reply) {
  request(colleagues_.metadata, message, reply.unlessFailed([this, reply](std::vector<ListedTask> tasks) {
    for (auto& [task, worker] : tasks) {
      addProgress(task);
      task.progress.log.clear();
      if (const auto runner = runners_.find(task.id); runner != runners_.end() && runner->second.actor) {
        worker = runner->second.worker;
      }
    }
    const bool hasSuccess = std::ranges::any_of(
        tasks, [](const ListedTask& listed) { return listed.task.state == TaskState::Succeeded; });
    whenSuccessIsTrue(hasSuccess,
                      reply.unlessFailed([reply, tasks = std::move(tasks)](Done) { reply(tasks); }));
  }));
}

void Overlord::on(ShutDownTasks message, const Reply<Done>& reply) {
  stopTasks({std::move(message.which), "Shutdown request from user"},
            reply.unlessFailed([reply](const Record&) { reply(Done{}); }));
}

/// The catalog decides between this and the task's own commit. The runner is stopped only afterwards.
void Overlord::stopTasks(StopTasks change, Callback<Record> then) {
  for (const auto& [id, progress] : progress_) {
    if (const auto task = catalog().tasks.find(id);
        task != catalog().tasks.end() && change.covers(task->second)) {
      change.progress.emplace(id, progress);
    }
  }
  commit(std::move(change), std::move(then));
}

void Overlord::on(ReportTask message) {
  progress_.insert_or_assign(message.task, std::move(message.progress));
}

void Overlord::commitAndReply(Change change, const Reply<Done>& reply) {
  commit(std::move(change), reply.unlessFailed([reply](const Record&) { reply(Done{}); }));
}

void Overlord::changeSupervisor(const SupervisorId& id, const Change& change, const Reply<Done>& reply,
                                Millis waited) {
  if (follower_.isLoaded() && (!catalog().supervisors.contains(id) || supervision_.hasBegun(id))) {
    commitAndReply(change, reply);
  } else if (waited >= kCommitPatience) {
    reply(Error(ErrorKind::Unavailable, "The overlord has yet to start the catalog's supervisors"));
  } else {
    after(kSupervisorStartPause,
          [=, this] { changeSupervisor(id, change, reply, waited + kSupervisorStartPause); });
  }
}

void Overlord::on(PostSupervisor message, const Reply<Done>& reply) {
  const auto id = message.supervisor.stream.supervisor;
  changeSupervisor(id, PutSupervisor{std::move(message.supervisor)}, reply);
}

void Overlord::on(const TerminateSupervisor& message, const Reply<Done>& reply) {
  changeSupervisor(message.supervisor, EndSupervisor{message.supervisor}, reply);
}

void Overlord::on(SuspendSupervisor message, const Reply<Done>& reply) {
  changeSupervisor(message.change.supervisor, message.change, reply);
}

void Overlord::on(ResetSupervisor message, const Reply<Done>& reply) {
  ResetStreams change{std::move(message.supervisor), std::move(message.reset)};
  std::ranges::transform(directory_.nodes, std::inserter(change.atHand, change.atHand.end()),
                         &NodeInfo::disk);
  commitAndReply(std::move(change), reply);
}

void Overlord::on(PlacePeon message, const Reply<std::optional<PlacedPeon>>& reply) {
  supervision_.place(std::move(message), directory_, catalog(), reply);
}

void Overlord::on(const TakeCensus& message, const Reply<PeonCensus>& reply) {
  supervision_.takeCensus(message.filter, directory_,
                          [reply, isSettled = isSettled()](std::vector<PeonState> peons) {
                            reply(PeonCensus{std::move(peons), isSettled});
                          });
}

void Overlord::on(const GroupDrained& message, const Reply<Done>& reply) {
  request(supervision_.find(message.stream.supervisor), message, reply);
}

void Overlord::on(const FindOwner& message, const Reply<Ref<SupervisorProtocol>>& reply) {
  supervision_.findOwner(message, reply);
}

// These ask the store, because the follower may not yet have what a client has just posted.

void Overlord::on(ListSupervisors message, const Reply<std::vector<SupervisorEntry>>& reply) {
  request(colleagues_.metadata, message, reply);
}

void Overlord::on(const GetSupervisor& message, const Reply<SupervisorReport>& reply) {
  const auto found = [this, id = message.supervisor, reply](const SupervisorState& state) {
    supervision_.describe(id, {}, [id, state, reply](std::vector<GroupReport> groups) {
      reply(attempt([&] { return supervisorReportOf(id, state, std::move(groups)); }));
    });
  };
  request(colleagues_.metadata, ReadSupervisor{message.supervisor}, reply.unlessFailed(found));
}

void Overlord::on(const FindPushPeons& message, const Reply<PushPeons>& reply) {
  const auto listed = [this, message, reply](const std::vector<SupervisorEntry>& entries) {
    const auto entry = std::ranges::find_if(entries, [&](const SupervisorEntry& known) {
      return known.kind == StreamKind::Push && known.stream.datasource == message.datasource;
    });
    if (entry == entries.end()) {
      fail(ErrorKind::NotFound, "Datasource [{}] has no supervisor of type push",
           excerpt(message.datasource));
    }
    supervision_.describe(
        entry->stream.supervisor, {.withProgress = false},
        [entry = *entry, reply](const std::vector<GroupReport>& groups) {
          PushPeons peons{entry.stream.supervisor};
          for (const auto& group : groups) {
            const bool isCurrent = group.leader && group.revision == entry.revision;
            peons.leaders.push_back(isCurrent ? group.leader->peon : Ref<StreamPeonProtocol>());
          }
          reply(std::move(peons));
        });
  };
  request(colleagues_.metadata, ListSupervisors{}, reply.unlessFailed(listed));
}

void Overlord::adopt(const TaskId& task, Runner runner) {
  watch(runner.actor, [this, task] {
    runners_.at(task).actor = {};
    reconcile();
    after(kRetryPause, [this, task] {
      runners_.erase(task);
      reconcile();
    });
  });
  runners_[task] = std::move(runner);
}

void Overlord::reconcile() {
  if (services_.overlordTerm != Position() && catalog().overlordTerm > services_.overlordTerm) {
    log::warning("Another overlord has taken over");
    stop();
  } else if (follower_.isLoaded()) {
    awaitEarlierSuccesses();
    stopRunnersOfFailedTasks();
    runQueue();
    supervision_.startMissing(catalog());
  }
}

void Overlord::stopRunnersOfFailedTasks() {
  for (const auto& [id, runner] : runners_) {
    if (!runner.actor || catalog().tasks.contains(id) || !beingLookedUp_.insert(id).second) {
      continue;
    }
    insist(
        colleagues_.metadata, GetTask{id},
        [this, id, actor = runner.actor](Result<TaskEntry> task) {
          beingLookedUp_.erase(id);
          if (!task.ok()) {
            after(kRetryPause, [this] { reconcile(); });
          } else if (task.value().state == TaskState::Failed) {
            stopActor(actor);
          }
        },
        kCommitPatience);
  }
}

void Overlord::runQueue() {
  std::erase_if(slots_, [&](const auto& holder) { return !runners_.contains(holder.first); });
  std::erase_if(progress_, [&](const auto& progress) { return !catalog().tasks.contains(progress.first); });
  for (auto& [id, slots] : slots_) {
    if (!runners_.at(id).actor) {
      slots.workers.clear();
    }
  }
  auto workerNodes = directory_.nodes;
  std::erase_if(workerNodes, [&](const NodeInfo& node) {
    return !node.worker || catalog().settings.contains(disabledWorkerKey(node));
  });
  auto moves = planQueue(catalog().tasks, slots_, workerNodes);
  waiting_ = std::move(moves.waiting);
  for (const auto& [task, workers] : moves.starts) {
    // The later ones wait too, so that none overtakes it.
    if (awaitsWorkersOf(*task)) {
      break;
    }
    startRunner(*task, workers);
  }
  for (const auto& [compaction, replace] : moves.cancellations) {
    if (beingCancelled_.insert(compaction).second) {
      stopTasks(
          {compaction, fmt::format("Cancelled, because task [{}] replaces the same time", replace.value)},
          [this, compaction](const Result<Record>& /*record*/) {
            after(kRetryPause, [this, compaction] {
              beingCancelled_.erase(compaction);
              reconcile();
            });
          });
    }
  }
}

void Overlord::startRunner(const TaskEntry& task, const std::vector<const NodeInfo*>& workers) {
  auto& slots = slots_[task.id] = {task.effect == TaskEffect::Swap};
  services_.note(*this, {{EventTopic::Task, "started", task.id.value,
                          fmt::format("{} of [{}]", task.type, task.datasource)}});
  if (task.effect == TaskEffect::Kill) {
    adopt(task.id, {services_.runtime.spawn<KillRunner>(services_, colleagues_, task)});
    return;
  }
  std::vector<NodeInfo> nodes;
  for (const auto* worker : workers) {
    nodes.push_back(*worker);
    slots.workers.push_back(worker->id);
  }
  auto known = task;
  known.attemptsExcused += isLastAttemptExcused(task, directory_.nodes) ? 1 : 0;
  if (const auto progress = progress_.find(task.id); progress != progress_.end()) {
    known.progress.advanceTo(progress->second);
  }
  const auto runner = services_.runtime.spawn<TaskRunner>(services_, colleagues_, self<OverlordProtocol>(),
                                                          std::move(nodes), std::move(known));
  adopt(task.id, {runner, slots.workers.at(0)});
}

Status Overlord::status() const {
  return {{"tasks", std::to_string(catalog().tasks.size())},
          {"supervisors", std::to_string(catalog().supervisors.size())}};
}

}  // namespace henge
