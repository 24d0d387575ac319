// Druid's compact task.
#pragma once

#include "ingest/task/task.hpp"

namespace henge {

TaskKind compactTask();

}  // namespace henge
