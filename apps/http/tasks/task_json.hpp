// A task as Druid's API shows it.
#pragma once

#include "base/json_writer.hpp"
#include "messages/membership.hpp"
#include "storage/task_entry.hpp"

namespace henge::http {

/// What the status route and the lists give.
void writeTaskStatus(JsonWriter& out, const TaskEntry& task, const Directory& directory);
/// What /taskStatus gives.
void writeBriefTaskStatus(JsonWriter& out, const TaskEntry& task, const Directory& directory);
/// Live while the task runs.
void writeTaskReports(JsonWriter& out, const TaskEntry& task);
void writeTaskProgress(JsonWriter& out, const TaskEntry& task);

}  // namespace henge::http
