// Packs numbers and ids a block at a time, each block in the encoding that suits it.
#pragma once

#include "segment/format/layout.hpp"

namespace henge::format {

/// Appends the blocks and then their headers, whose section it returns. Ignores `values.rowEnds`.
Section writeBlocks(ByteWriter& file, const Vector& values);

}  // namespace henge::format
