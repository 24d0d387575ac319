// A historical's local copies of segments. Every call may block. Threads may share it for different files.
#pragma once

#include "segment/segment_reader.hpp"
#include "storage/deep_storage.hpp"
#include "storage/entries.hpp"

namespace henge {

class SegmentCache {
 public:
  SegmentCache(FileSystem& files, Path folder, DeepStorage& deepStorage, MemoryBudget& memory);

  /// The deep storage keys of the segments that have a copy.
  [[nodiscard]] std::vector<std::string> keys() const;

  /// Fetches the file first, unless its copy opens; blocks are checked as queries read them. Throws
  /// Unavailable only if deep storage is out of reach, and ResourceLimit if the local disk does not take the
  /// copy.
  [[nodiscard]] Segment open(const SegmentFile& file) const;

  /// Tables that are open stay readable.
  void remove(const std::string& key) const;

 private:
  [[nodiscard]] Path pathOf(std::string key) const;
  [[nodiscard]] Blob fetch(const SegmentFile& file) const;
  [[nodiscard]] std::optional<Segment> openIfSound(const SegmentFile& file) const;
  [[nodiscard]] Segment openCopy(const SegmentFile& file) const;

  FileSystem& files_;
  Path folder_;
  DeepStorage& deepStorage_;
  MemoryBudget& memory_;
};

/// The segment in which a query met a damaged block, if that is why it failed.
std::optional<SegmentId> damagedSegmentIn(const Error& error);

}  // namespace henge
