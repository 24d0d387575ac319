#include "actors/overlord/overlord.hpp"

#include "actors/overlord/kill_runner.hpp"
#include "actors/overlord/supervisor.hpp"
#include "actors/overlord/task_runner.hpp"
#include "base/iso_time.hpp"

namespace henge {
namespace {

/// How long a client waits for the catalog to come back.
constexpr Millis kCommitPatience = 15s;
constexpr std::size_t kMaxWaitingTasks = 10'000;

}  // namespace

void Overlord::on(DirectoryChanged message) {
  directory_ = std::move(message.directory);
  if (const auto metadata = directory_.find(&NodeInfo::metadata); metadata != follower_.metadata()) {
    for (const auto& [id, runner] : runners_) {
      stopActor(runner.actor);
    }
    for (const auto& [id, supervisor] : supervisors_) {
      stopActor(supervisor.actor);
    }
    follower_.follow(metadata);
  }
  reconcile();
}

void Overlord::commit(Change change, Callback<Record> then) {
  insist(follower_.metadata(), services_.commitOf(std::move(change)), std::move(then), kCommitPatience);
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

void Overlord::on(GetTask message, const Reply<TaskEntry>& reply) {
  request(follower_.metadata(), std::move(message), reply.unlessFailed([this, reply](TaskEntry task) {
    addProgress(task);
    reply(std::move(task));
  }));
}

void Overlord::on(ListTasks message, const Reply<std::vector<ListedTask>>& reply) {
  request(follower_.metadata(), message, reply.unlessFailed([this, reply](std::vector<ListedTask> tasks) {
    for (auto& [task, worker] : tasks) {
      addProgress(task);
      task.progress.log.clear();
      if (const auto runner = runners_.find(task.id); runner != runners_.end() && runner->second.actor) {
        worker = runner->second.worker;
      }
    }
    reply(std::move(tasks));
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

void Overlord::on(PostSupervisor message, const Reply<Done>& reply) {
  commit(PutSupervisor{std::move(message.supervisor)},
         reply.unlessFailed([reply](const Record&) { reply(Done{}); }));
}

void Overlord::on(TerminateSupervisor message, const Reply<Done>& reply) {
  commit(EndSupervisor{std::move(message.supervisor)},
         reply.unlessFailed([reply](const Record&) { reply(Done{}); }));
}

// These two ask the store, because the follower may not yet have what a client has just posted.

void Overlord::on(ListSupervisors message, const Reply<std::vector<SupervisorEntry>>& reply) {
  request(follower_.metadata(), message, reply);
}

void Overlord::on(const GetSupervisor& message, const Reply<SupervisorReport>& reply) {
  const auto listed = [this, id = message.supervisor, reply](const std::vector<SupervisorEntry>& entries) {
    const auto entry =
        std::ranges::find(entries, id, [](const auto& known) { return known.stream.supervisor; });
    if (entry == entries.end()) {
      fail(ErrorKind::NotFound, "There is no supervisor [{}]", excerpt(id.value));
    }
    const auto running = supervisors_.find(id);
    request(running == supervisors_.end() ? Ref<SupervisorProtocol>() : running->second.actor, GetProgress{},
            [entry = *entry, reply](Result<StreamProgress> progress) {
              reply(SupervisorReport{
                  entry, progress.ok() ? std::optional(std::move(progress.value())) : std::nullopt});
            });
  };
  request(follower_.metadata(), ListSupervisors{}, reply.unlessFailed(listed));
}

Colleagues Overlord::colleaguesWith(const NodeInfo* worker) const {
  return {follower_.metadata(), directory_.find(&NodeInfo::coordinator),
          worker != nullptr ? worker->worker : Ref<WorkerProtocol>()};
}

template <class Children, class P>
void Overlord::adopt(Children& children, const typename Children::key_type& key, Child<P> child) {
  watch(child.actor, [this, &children, key] {
    children.at(key).actor = {};
    reconcile();
    after(kRetryPause, [this, &children, key] {
      children.erase(key);
      reconcile();
    });
  });
  children[key] = std::move(child);
}

void Overlord::reconcile() {
  if (follower_.isLoaded()) {
    stopRunnersOfFailedTasks();
    runQueue();
    startSupervisors();
  }
}

void Overlord::stopRunnersOfFailedTasks() {
  for (const auto& [id, runner] : runners_) {
    if (!runner.actor || catalog().tasks.contains(id) || !beingLookedUp_.insert(id).second) {
      continue;
    }
    insist(
        follower_.metadata(), GetTask{id},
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
  std::erase_if(workerNodes, [](const NodeInfo& node) { return !node.worker; });
  auto moves = planQueue(catalog().tasks, slots_, workerNodes);
  waiting_ = std::move(moves.waiting);
  for (const auto& [task, workers] : moves.starts) {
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
  if (task.effect == TaskEffect::Kill) {
    adopt(runners_, task.id,
          Child<Protocol<>>{services_.runtime.spawn<KillRunner>(services_, colleaguesWith(nullptr), task)});
    return;
  }
  std::vector<NodeInfo> nodes;
  for (const auto* worker : workers) {
    nodes.push_back(*worker);
    slots.workers.push_back(worker->id);
  }
  auto known = task;
  if (const auto progress = progress_.find(task.id); progress != progress_.end()) {
    known.progress.advanceTo(progress->second);
  }
  const auto runner = services_.runtime.spawn<TaskRunner>(
      services_, colleaguesWith(nullptr), self<OverlordProtocol>(), std::move(nodes), std::move(known));
  adopt(runners_, task.id, Child<Protocol<>>{runner, slots.workers.at(0)});
}

/// Each on the worker that has the fewest.
void Overlord::startSupervisors() {
  const auto burdenOf = [this](const NodeInfo& node) {
    return !node.worker ? PTRDIFF_MAX : std::ranges::count_if(supervisors_, [&](const auto& child) {
      return child.second.actor && child.second.worker == node.id;
    });
  };
  for (const auto& [id, entry] : catalog().supervisors) {
    if (!supervisors_.contains(id) && directory_.find(&NodeInfo::worker)) {
      const auto& node = *std::ranges::min_element(directory_.nodes, {}, burdenOf);
      adopt(supervisors_, id,
            Child<SupervisorProtocol>{
                services_.runtime.spawn<Supervisor>(services_, colleaguesWith(&node), entry), node.id});
    }
  }
}

Status Overlord::status() const {
  return {{"tasks", std::to_string(catalog().tasks.size())},
          {"supervisors", std::to_string(catalog().supervisors.size())}};
}

}  // namespace henge
