// Reads the binary form of records that come from outside the cluster, such as an export's.
#pragma once

#include "base/codec.hpp"

namespace henge::codec {

/// For read<T>(). Throws Corrupt where structs nest so deeply that they could overflow the stack.
struct ForeignReader : ByteReader {
  /// Twice what an expression may have.
  static constexpr std::size_t kMaxDepth = 1000;

  using ByteReader::ByteReader;

  std::size_t depth = 0;
};

template <class T>
T readStruct(ForeignReader& in) {
  if (++in.depth > ForeignReader::kMaxDepth) {
    fail(ErrorKind::Corrupt, "Binary data nests more than {} levels deep", ForeignReader::kMaxDepth);
  }
  auto value = readStruct<T, ForeignReader>(in);
  --in.depth;
  return value;
}

}  // namespace henge::codec
