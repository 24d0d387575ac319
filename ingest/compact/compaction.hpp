// One attempt at a compact task. It goes a time chunk at a time, so memory and disk hold one chunk's rows.
#pragma once

#include "ingest/compact/compact_spec.hpp"
#include "ingest/task/task.hpp"

namespace henge {

/// As TaskKind::run. The lookups that the filter names must be filled in.
void runCompaction(const CompactSpec& spec, const LoadOrder& order, const IngestContext& context,
                   LoadOutcome& outcome);

}  // namespace henge
