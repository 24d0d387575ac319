// Decompression by each codec's own library. libarchive's filters check no gzip CRC, and take a damaged
// second stream for the end of the file.
#pragma once

#include "ingest/source/packing/packing.hpp"

namespace henge {

/// Reads any number of streams laid end to end. Anything else but zeros at the end is damage, which throws.
std::unique_ptr<ByteStream> decompress(Packing packing, std::unique_ptr<ByteStream> stored, std::string name);

}  // namespace henge
