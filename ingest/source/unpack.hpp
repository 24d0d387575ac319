// Takes compression and archives off an input file, whatever its name. Not thread-safe.
#pragma once

#include "ingest/source/input_source.hpp"

namespace henge {

/// As a stream it gives the bytes of the current member.
class Unpacked : public ByteStream {
 public:
  /// Moves to the next file of an archive, and gives its name. Any other file is its own only member. Null at
  /// the end.
  virtual std::optional<std::string> nextMember() = 0;
};

std::unique_ptr<Unpacked> unpack(const InputFile& file);

}  // namespace henge
