// Faulting a query's arrays in afresh would cost more than filling them, so the allocator keeps what was
// freed for ten seconds. This has it give that back whenever the process passes its memory limit.
#pragma once

#include <cstddef>
#include <thread>

namespace henge {

/// Works until the thread is destroyed.
std::jthread keepHeapWithin(std::size_t limitBytes);

}  // namespace henge
