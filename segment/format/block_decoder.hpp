// Reads what writeBlocks wrote, checking each block the first time it is touched. Thread-safe.
#pragma once

#include <atomic>
#include <vector>

#include "segment/format/sections.hpp"

namespace henge::format {

class PackedBlocks {
 public:
  PackedBlocks(SegmentFilePtr file, Section headers, ValueType type);

  [[nodiscard]] const BlockHeader& header(std::uint32_t block) const {
    return asArray<BlockHeader>(file_->read(headers_, headersVerified_))[block];
  }

  [[nodiscard]] Vector read(const Selection& selection) const;
  [[nodiscard]] std::optional<NarrowLongs> readNarrow(const Selection& selection) const;

  /// Values by their number, across blocks.
  [[nodiscard]] Vector read(Range values) const;

 private:
  SegmentFilePtr file_;
  Section headers_;
  ValueType type_;
  mutable VerifiedMark headersVerified_ = 0;
  mutable std::vector<VerifiedMark> blocksVerified_;
};

}  // namespace henge::format
