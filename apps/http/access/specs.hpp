// Reads specs on a caller's behalf. For any thread.
#pragma once

#include "apps/http/access/caller.hpp"
#include "ingest/reach.hpp"
#include "storage/task_entry.hpp"

namespace henge::http {

/// Throws Forbidden.
void requireReach(const Caller& caller, const Reach& reach);

/// Calls `read`, and throws Forbidden as soon as that meets a source or a function that the caller may not
/// use.
template <class Read>
auto readAs(const Caller& caller, Read read) {
  return ReachCheck([&](const Reach& reach) { requireReach(caller, reach); }).apply(std::move(read));
}

/// As describeTask(). Throws Forbidden unless the caller may do all that the task does.
TaskEntry describeTaskAs(const Caller& caller, std::string_view spec, std::uint64_t maxTimeChunks);

}  // namespace henge::http
