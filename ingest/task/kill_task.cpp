#include "ingest/task/kill_task.hpp"

#include "base/json_time.hpp"
#include "ingest/spec/data_schema.hpp"
#include "storage/retention/filter_json.hpp"

namespace henge {
namespace {

TaskEntry describeKillTask(const JsonField& root, std::uint64_t /*maxTimeChunks*/) {
  const auto filter = readKillOrder(root).filter;
  TaskEntry task;
  task.datasource = filter.datasource.value();
  task.effect = TaskEffect::Kill;
  task.scope = condense({filter.within.value()});
  return task;
}

}  // namespace

TaskKind killTask() {
  return {describeKillTask, nullptr};
}

KillOrder readKillOrder(const JsonField& root) {
  if (root["markAsUnused"].flagOr(false)) {
    root["markAsUnused"].reject("is not supported, as in current Druid; post to markUnused first");
  }
  KillOrder order{readIntervalFilter(readName(root["dataSource"]), root)};
  if (const auto latest = root["maxUsedStatusLastUpdatedTime"]; latest.present()) {
    order.unusedBy = readTime(latest);
  }
  order.limit = root["limit"].integerOr(INT64_MAX, 1);
  order.batchSize = root["batchSize"].integerOr(static_cast<std::int64_t>(order.batchSize), 1);
  return order;
}

}  // namespace henge
