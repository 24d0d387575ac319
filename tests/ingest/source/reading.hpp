// Reads a source as a load would, and gives what it held as text.
#pragma once

#include "ingest/source/unpack.hpp"
#include "tests/support/assertions.hpp"

namespace henge::test {

inline std::string readToEnd(ByteStream& stream, std::size_t bufferBytes = 4 * kKiB) {
  std::string bytes;
  std::string buffer(bufferBytes, '\0');
  for (auto count = bufferBytes; count == bufferBytes; bytes.append(buffer, 0, count)) {
    count = stream.read(buffer);
  }
  return bytes;
}

}  // namespace henge::test
