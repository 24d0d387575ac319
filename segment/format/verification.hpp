// A reader trusts whatever matches its checksum, so a file that comes from outside is first verified in full.
#pragma once

#include "segment/format/layout.hpp"

namespace henge::format {

/// Reads all of the file, in memory that is in proportion to its size. Throws Corrupt, naming `origin`,
/// unless it keeps every promise of the format. `bytes` is aligned to kAlignment.
Footer verifySegment(const Blob& bytes, std::string_view origin);

}  // namespace henge::format
