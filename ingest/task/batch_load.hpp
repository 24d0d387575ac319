// One attempt at a batch task: read, parse, roll up, persist, merge and upload, on all cores.
#pragma once

#include "ingest/build/part.hpp"
#include "ingest/spec/specs.hpp"
#include "ingest/task/task.hpp"

namespace henge {

TaskKind batchTask();

/// As TaskKind::run.
void runBatchLoad(const BatchSpec& spec, const LoadOrder& order, const IngestContext& context,
                  LoadOutcome& outcome);

/// Throws InvalidInput, quoting the first, if there are more bad rows than the spec allows.
void checkBadRows(const RowReport& report, const Tuning& tuning);

}  // namespace henge
