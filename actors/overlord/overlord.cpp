#include "actors/overlord/overlord.hpp"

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

void Overlord::on(GetTask message, const Reply<TaskEntry>& reply) {
  request(follower_.metadata(), std::move(message), reply.unlessFailed([this, reply](TaskEntry task) {
    if (const auto runner = runners_.find(task.id); runner != runners_.end() && runner->second.actor) {
      task.state = TaskState::Running;
    }
    reply(std::move(task));
  }));
}

void Overlord::on(ListTasks message, const Reply<std::vector<ListedTask>>& reply) {
  request(follower_.metadata(), message, reply.unlessFailed([this, reply](std::vector<ListedTask> tasks) {
    for (auto& [task, worker] : tasks) {
      if (const auto runner = runners_.find(task.id); runner != runners_.end() && runner->second.actor) {
        task.state = TaskState::Running;
        worker = runner->second.worker;
      }
    }
    reply(std::move(tasks));
  }));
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

template <class Children>
const NodeInfo* Overlord::chooseWorker(const Children& children, bool limited) const {
  const NodeInfo* best = nullptr;
  std::ptrdiff_t leastBusy = PTRDIFF_MAX;
  for (const auto& node : directory_.nodes) {
    const auto busy = std::ranges::count_if(
        children, [&](const auto& child) { return child.second.actor && child.second.worker == node.id; });
    if (node.worker && busy < leastBusy && (!limited || busy < node.taskSlots)) {
      best = &node;
      leastBusy = busy;
    }
  }
  return best;
}

template <class Role, class Children, class Entry>
void Overlord::startChild(Children& children, const typename Children::key_type& key, const NodeInfo& worker,
                          const Entry& entry) {
  const auto actor = services_.runtime.spawn<Role>(
      services_, Colleagues{follower_.metadata(), directory_.find(&NodeInfo::coordinator), worker.worker},
      entry);
  children[key] = {actor, worker.id};
  watch(actor, [this, &children, key] {
    children.at(key).actor = {};
    reconcile();
    after(kRetryPause, [this, &children, key] {
      children.erase(key);
      reconcile();
    });
  });
}

void Overlord::reconcile() {
  startTasks();
  for (const auto& [id, entry] : catalog().supervisors) {
    if (const auto* worker = supervisors_.contains(id) ? nullptr : chooseWorker(supervisors_, false)) {
      startChild<Supervisor>(supervisors_, id, *worker, entry);
    }
  }
}

/// In the order of submission. A datasource's replaces run one at a time, so that the last one wins.
void Overlord::startTasks() {
  std::map<Position, const TaskEntry*> queue;
  for (const auto& [id, task] : catalog().tasks) {
    queue.emplace(task.submitted, &task);
  }
  std::set<std::string_view> beingReplaced;
  for (const auto& [position, task] : queue) {
    const bool mustWait =
        task->effect == TaskEffect::Replace && !beingReplaced.insert(task->datasource).second;
    if (const auto* worker =
            mustWait || runners_.contains(task->id) ? nullptr : chooseWorker(runners_, true)) {
      startChild<TaskRunner>(runners_, task->id, *worker, *task);
    }
  }
}

Status Overlord::status() const {
  return {{"tasks", std::to_string(catalog().tasks.size())},
          {"supervisors", std::to_string(catalog().supervisors.size())}};
}

}  // namespace henge
