// Parses kept events again, with any spec and without its window.
#pragma once

#include "ingest/spec/specs.hpp"
#include "ingest/stream/reject_listing.hpp"
#include "segment/table.hpp"

namespace henge {

/// Of events.
struct Reparsed {
  std::uint64_t stored = 0;
  std::uint64_t filtered = 0;
};

/// The events that make a row or are filtered out leave their messages, and the others get their new reason.
/// No event that is settled makes a row again.
Reparsed reparseRejects(RejectedMessages& messages, ReasonFilter reason, const StreamSpec& spec,
                        const WorkContext& work, std::function<void(Table)> emit);

}  // namespace henge
