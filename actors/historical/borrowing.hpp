// Gathers the live rows that a historical reads together with its segments.
#pragma once

#include "actors/runtime/actor.hpp"

namespace henge {

/// Calls `then` once: with `sources` and the rows of each peon, or with the first refusal. At once if there
/// is no peon.
void borrowLiveRows(Actor& historical, std::vector<BorrowedRead> reads, Millis timeout,
                    std::vector<SourceTable> sources, Callback<std::vector<SourceTable>> then);

}  // namespace henge
