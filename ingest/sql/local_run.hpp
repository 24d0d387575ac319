// Runs a whole plan on one node, over segments from deep storage and external tables.
#pragma once

#include "ingest/sql/external_input.hpp"

namespace henge {

/// All must outlive the reader.
struct LocalSources {
  /// Earliest first.
  std::span<const SegmentEntry> segments;
  /// By the numbers of the plan's exchanges.
  std::span<ExternalInput> externals;
  ExternalInput::Counter count;
};

ChunkReader runLocally(Plan plan, const LocalSources& sources, const QueryState& state,
                       const IngestContext& context);

}  // namespace henge
