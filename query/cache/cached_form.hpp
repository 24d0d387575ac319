// What stands for a plan in a cache's key, and for its rows in the value.
#pragma once

#include "base/digest.hpp"
#include "query/engine/execution.hpp"

namespace henge {

/// Fits an item of memcached's default size.
inline constexpr std::size_t kMaxCachedBytes = 1'000'000;

/// Named lookups count by their names alone.
Digest digestOfPlan(Plan plan);

/// Null unless the chunk is a whole answer, and small enough.
std::optional<Blob> encodeForCache(const Chunk& first);
Chunk decodeFromCache(const Blob& cached);

}  // namespace henge
