// Replays or discards a supervisor's published rejects. Both block, write only to the version's folder, and
// have no effect until their change is committed.
#pragma once

#include "ingest/context.hpp"
#include "ingest/stream/reject_listing.hpp"
#include "storage/changes/rejects.hpp"

namespace henge {

struct RejectRewrite {
  RewriteRejects change;
  // Of events.
  std::uint64_t stored = 0;
  std::uint64_t filtered = 0;
  std::uint64_t discarded = 0;
  /// Whatever their reason.
  std::uint64_t kept = 0;
};

/// The state must have its supervisor, whose spec parses the events.
RejectRewrite replayRejects(const SupervisorState& state, ReasonFilter reason, Version version,
                            const IngestContext& context);

/// Reads no file that goes as a whole, so a damaged one can be discarded.
RejectRewrite discardRejects(const SupervisorId& id, const SupervisorState& state, ReasonFilter reason,
                             Version version, DeepStorage& storage);

}  // namespace henge
