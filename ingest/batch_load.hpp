// One attempt at a batch task: read, parse, roll up, persist, merge and upload, on all cores.
#pragma once

#include "ingest/build/part.hpp"
#include "ingest/spec/specs.hpp"
#include "storage/transaction.hpp"

namespace henge {

/// Blocks until done. A failure is part of the outcome.
LoadOutcome runBatchLoad(const BatchSpec& spec, Version version, const IngestContext& context);

/// Throws InvalidInput, quoting the first, if there are more bad rows than the spec allows.
void checkBadRows(const RowReport& report, const Tuning& tuning);

}  // namespace henge
