// Which of the input each of several peons parses. Every peon works that out alike from the list of files.
#pragma once

#include "ingest/spec/specs.hpp"
#include "ingest/task/task.hpp"

namespace henge {

/// A large file is cut into splits as it is read, and not by offsets, which may fall within a quoted field or
/// a compressed stream. So each peon reads all of it, which is quick, and parses its own splits.
struct FileShare {
  InputFile file;
  /// Null if all of it is this peon's.
  std::optional<std::uint64_t> splitBytes{};
  /// This peon has that split, and every `stride`th after it.
  std::uint64_t firstSplit = 0;
  std::uint64_t stride = 1;

  /// By where the block begins in the unpacked file.
  [[nodiscard]] bool ownsBlockAt(std::uint64_t offset) const {
    return !splitBytes || offset / *splitBytes % stride == firstSplit;
  }
};

struct InputShare {
  std::vector<FileShare> files;
  /// Peons must cut blocks alike, whatever their memory. Null for a peon that works alone.
  std::optional<std::size_t> blockBytes{};
};

InputShare shareOfInput(std::vector<InputFile> files, const SplitHint& hint, const WorkShare& share);

/// Equal for peons that see the same files.
std::string fingerprintOf(std::span<const InputFile> files);

}  // namespace henge
