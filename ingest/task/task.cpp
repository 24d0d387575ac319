#include "ingest/task/task.hpp"

#include "ingest/sql/sql_task.hpp"
#include "ingest/task/batch_load.hpp"
#include "ingest/task/batch_rounds.hpp"
#include "ingest/task/compact_task.hpp"
#include "ingest/task/kill_task.hpp"

namespace henge {
namespace {

const TaskKind& kindOfTask(const JsonField& root) {
  static const Choices<TaskKind> kKinds{
      {"index", batchTask()},        {"index_parallel", batchTask()},
      {"index_hadoop", batchTask()}, {"compact", compactTask()},
      {"kill", killTask()},          {"query_controller", sqlTask()},
  };
  return root["type"].choose(kKinds);
}

}  // namespace

TaskEntry describeTask(std::string_view spec, std::uint64_t maxTimeChunks) {
  const JsonDocument document(spec);
  const auto root = document.root();
  auto task = kindOfTask(root).describe(root, maxTimeChunks);
  task.type = lowerCase(root["type"].text());
  if (root["id"].present()) {
    task.id = {readName(root["id"])};
  }
  if (const auto priority = root["context"]["priority"]; priority.present()) {
    task.priority = priority.integer(INT64_MIN);
  }
  return task;
}

NextRound gatherRound(const std::vector<LoadOrder>& orders, std::vector<LoadOutcome> outcomes) {
  if (orders.at(0).share.count == 1) {
    return std::move(outcomes.at(0));
  }
  return gatherBatchRound(readBatchSpec(JsonDocument(orders[0].spec).root()), orders, std::move(outcomes));
}

LoadOutcome runTask(const LoadOrder& order, const IngestContext& context) {
  LoadOutcome outcome;
  try {
    auto ofTask = context;
    ofTask.uploads = order.uploads;
    const JsonDocument document(order.spec);
    kindOfTask(document.root()).run(document.root(), order, ofTask, outcome);
  } catch (...) {
    outcome.error = excerpt(currentError().what(), 4000);
  }
  return outcome;
}

}  // namespace henge
