// The report of a SQL task, in the shape that Druid gives a multi-stage query's.
#pragma once

#include "base/json_writer.hpp"
#include "storage/task_entry.hpp"

namespace henge::http {

/// Writes the member multiStageQuery into an open object.
void writeSqlTaskReport(JsonWriter& out, const TaskEntry& task);

}  // namespace henge::http
