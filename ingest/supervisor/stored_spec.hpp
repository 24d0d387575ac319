// A supervisor's JSON on its way into and out of the catalog. Only the catalog and peons see its secrets.
#pragma once

#include "storage/stream_entry.hpp"

namespace henge {

/// Reads no more of the spec than that, since its secrets may be masked.
StreamKey streamNamedIn(std::string_view spec);

/// What to store for a spec that is posted, with the secrets that it masks taken from `stored`. Null if that
/// would change nothing. Throws InvalidInput, naming the field.
std::optional<SupervisorEntry> supervisorToStore(std::string_view posted,
                                                 const std::optional<SupervisorEntry>& stored);

/// Without secrets, and saying so if it has been suspended or resumed since it was posted.
std::string shownSpecOf(const SupervisorEntry& supervisor);

}  // namespace henge
