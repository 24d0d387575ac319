// The readers and the proposer name a spec's settings. Who gave no spec needs to hear of flags.
#pragma once

#include "ingest/sample/ambiguity.hpp"

namespace henge::loading {

std::string inFlagTerms(std::string message);

/// With the flag that corrects it.
std::string describeDoubt(const Ambiguity& doubt);

}  // namespace henge::loading
