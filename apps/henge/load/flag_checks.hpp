// Reads a load's flags as the server would read them in a spec. Errors are InvalidInput, and name the flag.
#pragma once

#include "apps/henge/load/options.hpp"
#include "base/granularity.hpp"

namespace henge::loading {

/// Refuses what the server would, in the flags alone, so that a slip costs no reading.
void checkFlags(const LoadOptions& options);

/// Of --segment-granularity.
Granularity granularityNamed(const std::string& name);

}  // namespace henge::loading
