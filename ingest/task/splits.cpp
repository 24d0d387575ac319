#include "ingest/task/splits.hpp"

#include "base/text.hpp"

namespace henge {
namespace {

constexpr std::uint64_t kLeastUsualSplitBytes = 16 * kMiB;
constexpr std::uint64_t kMostUsualSplitBytes = kGiB;
constexpr std::uint64_t kLeastSharedBlockBytes = 4 * kKiB;
constexpr std::uint64_t kMostSharedBlockBytes = 8 * kMiB;

}  // namespace

InputShare shareOfInput(std::vector<InputFile> files, const SplitHint& hint, const WorkShare& share) {
  InputShare own;
  if (share.count == 1) {
    std::ranges::transform(files, std::back_inserter(own.files),
                           [](InputFile& file) { return FileShare{std::move(file)}; });
    return own;
  }
  std::uint64_t totalBytes = 0;
  for (const auto& file : files) {
    totalBytes += file.bytes.value_or(0);
  }
  const auto splitBytes = hint.maxBytes.value_or(
      std::clamp((totalBytes / share.count) + 1, kLeastUsualSplitBytes, kMostUsualSplitBytes));
  own.blockBytes = std::clamp(splitBytes / 4, kLeastSharedBlockBytes, kMostSharedBlockBytes);

  std::uint64_t splits = 0;
  // What the last split can still take.
  std::uint64_t roomBytes = 0;
  std::uint64_t roomFiles = 0;
  const bool hasFewFiles = files.size() < share.count;
  for (auto& file : files) {
    // Cutting a file of unknown size would have every peon fetch it, perhaps for nothing.
    if (file.bytes ? *file.bytes > splitBytes : hasFewFiles) {
      const auto firstSplit = (share.index + share.count - (splits % share.count)) % share.count;
      splits += (file.bytes.value_or(0) / splitBytes) + 1;
      roomFiles = 0;
      own.files.push_back({std::move(file), splitBytes, firstSplit, share.count});
      continue;
    }
    const auto bytes = file.bytes.value_or(splitBytes);
    if (roomFiles == 0 || bytes > roomBytes) {
      ++splits;
      roomBytes = splitBytes;
      roomFiles = hint.maxFiles;
    }
    roomBytes -= bytes;
    --roomFiles;
    if ((splits - 1) % share.count == share.index) {
      own.files.push_back({std::move(file)});
    }
  }
  return own;
}

std::string fingerprintOf(std::span<const InputFile> files) {
  ByteWriter listing;
  std::uint64_t bytes = 0;
  for (const auto& file : files) {
    listing.sized(file.name);
    listing.varint(file.bytes.value_or(0));
    bytes += file.bytes.value_or(0);
  }
  return fmt::format("{} of {}, with the checksum {:08x}", counted(files.size(), "file"),
                     counted(bytes, "byte"), checksum(listing.take()));
}

}  // namespace henge
