// Bytes that are read once, from start to end.
#pragma once

#include <span>

namespace henge {

/// Used by one thread at a time, which need not always be the same.
class ByteStream {
 public:
  virtual ~ByteStream() = default;

  /// Fills the buffer, and gives less than its size only at the end.
  virtual std::size_t read(std::span<char> buffer) = 0;
};

}  // namespace henge
