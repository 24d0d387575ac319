// Druid's kill task.
#pragma once

#include "ingest/task/task.hpp"

namespace henge {

TaskKind killTask();

}  // namespace henge
