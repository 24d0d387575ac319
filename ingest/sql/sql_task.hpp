// The task that runs an INSERT or REPLACE.
#pragma once

#include "ingest/task/task.hpp"

namespace henge {

TaskKind sqlTask();

}  // namespace henge
