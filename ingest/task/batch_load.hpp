// One attempt at a batch task: read, parse, roll up, persist, merge and upload, on all cores.
#pragma once

#include "ingest/task/batch_rounds.hpp"

namespace henge {

TaskKind batchTask();

/// As TaskKind::run.
void runBatchLoad(const BatchSpec& spec, const LoadOrder& order, const IngestContext& context,
                  LoadOutcome& outcome);

}  // namespace henge
