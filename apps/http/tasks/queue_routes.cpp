#include "apps/http/tasks/queue_routes.hpp"

#include "apps/http/tasks/task_json.hpp"
#include "apps/http/work_states.hpp"
#include "base/iso_time.hpp"
#include "base/json_list.hpp"

namespace henge::http {
namespace {

using ListedTasks = std::vector<ListedTask>;

/// Half of what the metadata store lets wait.
constexpr std::size_t kMaxStatusesAsked = 5000;

/// A task is listed if it meets all that is set.
struct TaskFilter {
  /// As TaskStatus::runnerStatus.
  std::optional<std::string_view> state;
  std::optional<std::string> datasource;
  std::optional<std::string> type;
  std::optional<Interval> created;
  std::int64_t maxComplete = INT64_MAX;

  [[nodiscard]] bool matches(const TaskEntry& task) const {
    return (!state || statusOf(task).runnerStatus == *state) &&
           (!datasource || task.datasource == *datasource) && (!type || task.type == *type) &&
           (!created || created->contains(task.created));
  }
};

std::string_view runnerStatusNamed(const std::string& state) {
  static const std::map<std::string, std::string_view> kStates{
      {"waiting", "WAITING"}, {"pending", "PENDING"}, {"running", "RUNNING"}, {"complete", "NONE"}};
  const auto found = kStates.find(lowerCase(state));
  if (found == kStates.end()) {
    fail(ErrorKind::InvalidInput, "Parameter [state] takes waiting, pending, running or complete, not [{}]",
         excerpt(state));
  }
  return found->second;
}

TaskFilter readTaskFilter(const Call& call) {
  TaskFilter filter;
  for (const auto& [name, value] : call.parameters) {
    if (name == "state") {
      filter.state = runnerStatusNamed(value);
    } else if (name == "datasource") {
      filter.datasource = value;
    } else if (name == "type") {
      filter.type = value;
    } else if (name == "createdTimeInterval") {
      filter.created = parseUrlInterval(value);
    } else if (name == "max" || name == "n") {
      filter.maxComplete = static_cast<std::int64_t>(countParameter(call, name).value());
    }
  }
  return filter;
}

void sendTaskList(const Call& call, const TaskFilter& filter) {
  const auto since =
      filter.created ? filter.created->start : call.gateway.services().runtime.clock().now() - kRecentTasks;
  const auto send = [filter](const Call& listed, ListedTasks tasks) {
    std::ranges::sort(tasks, std::greater(), [](const ListedTask& each) { return each.task.submitted; });
    JsonWriter out;
    out.beginArray();
    auto room = filter.maxComplete;
    for (const auto& [task, worker] : tasks) {
      if (filter.matches(task) && listed.caller->maySee(task) &&
          (task.state == TaskState::Running || room-- > 0)) {
        writeTaskStatus(out, task, listed.gateway.directory());
      }
    }
    listed.respond({out.endArray().take()});
  };
  call.gateway.request(call.gateway.overlord(), ListTasks{since}, call.unlessFailed(send));
}

void listTasks(const Call& call, std::string&& /*body*/) {
  sendTaskList(call, readTaskFilter(call));
}

void listTasksInState(const Call& call, const std::string& state) {
  auto filter = readTaskFilter(call);
  filter.state = runnerStatusNamed(state);
  sendTaskList(call, filter);
}

/// As in Druid, an id that names no task is left out.
void sendStatusesOf(const Call& call, const std::set<TaskId>& ids) {
  const auto answers = std::make_shared<std::vector<Result<TaskEntry>>>();
  const auto send = call.unlessFailed([answers](const Call& asked, Done) {
    JsonWriter out;
    out.beginObject();
    for (auto& task : *answers) {
      if (task.ok() ? asked.caller->maySee(task.value()) : task.error().kind() != ErrorKind::NotFound) {
        writeBriefTaskStatus(out.key(task.value().id.value), task.value(), asked.gateway.directory());
      }
    }
    asked.respond({out.endObject().take()});
  });
  for (const auto& id : ids) {
    call.gateway.request(call.gateway.overlord(), GetTask{id},
                         [answers, send, count = ids.size()](Result<TaskEntry> task) {
                           answers->push_back(std::move(task));
                           if (answers->size() == count) {
                             send(Result(Done{}));
                           }
                         });
  }
}

void postTaskStatuses(const Call& call, std::string&& body) {
  const auto read = [body = std::move(body)] {
    const JsonList list(body);
    std::set<TaskId> ids;
    for (const auto& item : list.items()) {
      ids.insert({item.text()});
    }
    if (ids.empty() || ids.size() > kMaxStatusesAsked) {
      fail(ErrorKind::InvalidInput, "The body must list 1 to {} task ids, not {}", kMaxStatusesAsked,
           ids.size());
    }
    return ids;
  };
  call.offload(read, sendStatusesOf);
}

}  // namespace

std::vector<Route> taskQueueRoutes() {
  return {{"GET", "/druid/indexer/v1/tasks", listTasks, Need::IngestToken},
          {"GET", "/druid/indexer/v1/waitingTasks",
           [](const Call& call, std::string&& /*body*/) { listTasksInState(call, "waiting"); },
           Need::IngestToken},
          {"GET", "/druid/indexer/v1/pendingTasks",
           [](const Call& call, std::string&& /*body*/) { listTasksInState(call, "pending"); },
           Need::IngestToken},
          {"GET", "/druid/indexer/v1/runningTasks",
           [](const Call& call, std::string&& /*body*/) { listTasksInState(call, "running"); },
           Need::IngestToken},
          {"GET", "/druid/indexer/v1/completeTasks",
           [](const Call& call, std::string&& /*body*/) { listTasksInState(call, "complete"); },
           Need::IngestToken},
          {"POST", "/druid/indexer/v1/taskStatus", postTaskStatuses, Need::IngestToken}};
}

}  // namespace henge::http
