// Roaring bitmaps of the rows that hold each value, kept only where they beat scanning the ids.
#pragma once

#include "segment/format/sections.hpp"

namespace henge::format {

/// Appends the bitmaps and then their headers, whose section it returns: an empty one for a wide column.
Section writeBitmaps(ByteWriter& file, const Vector& values, std::uint32_t dictionarySize);

std::unique_ptr<BitmapIndex> openBitmaps(SegmentFilePtr file, Section headers);

}  // namespace henge::format
