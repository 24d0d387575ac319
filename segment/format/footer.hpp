// The end of a segment file: its footer, and the trailer that points to it.
#pragma once

#include "segment/format/layout.hpp"

namespace henge::format {

/// Throws Corrupt, naming `origin`.
Footer readFooter(const Blob& bytes, std::string_view origin);

/// Ends the file.
void appendFooter(ByteWriter& file, const Footer& footer);

/// A copy of the file that differs only in its id. Throws Corrupt, naming `origin`.
std::string withSegmentId(const Blob& bytes, std::string_view origin, std::string id);

}  // namespace henge::format
