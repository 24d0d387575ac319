// Druid's kill task. It has no peon: the overlord carries it out in the catalog.
#pragma once

#include "ingest/task/task.hpp"
#include "storage/changes/retention.hpp"

namespace henge {

TaskKind killTask();

/// Throws InvalidInput, naming the field.
KillOrder readKillOrder(const JsonField& root);

}  // namespace henge
