// Encodes a segment a column at a time, so that only one need be decoded in memory.
#pragma once

#include <string>

#include "segment/format/layout.hpp"

namespace henge {

class SegmentWriter {
 public:
  /// Bitmaps do not pay in a file that will soon be merged.
  enum class Bitmaps : std::uint8_t { Build, Skip };

  SegmentWriter(std::string id, std::size_t rows, Bitmaps bitmaps)
      : footer_{std::move(id), rows}, bitmaps_(bitmaps) {}

  /// The column has this segment's rows, in stored order. Only strings may be multi-value.
  void add(std::string name, const Column& column);

  /// The file, whose size is a multiple of format::kAlignment.
  std::string finish(std::string description = {});

 private:
  ByteWriter file_;
  format::Footer footer_;
  Bitmaps bitmaps_;
};

}  // namespace henge
