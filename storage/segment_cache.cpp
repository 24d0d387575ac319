#include "storage/segment_cache.hpp"

#include "base/crash_point.hpp"
#include "base/log.hpp"
#include "base/mapped_pages.hpp"

namespace henge {
namespace {

/// Stands for a key's slashes in the copy's name.
constexpr char kFlatSeparator = '+';

}  // namespace

SegmentCache::SegmentCache(FileSystem& files, Path folder, DeepStorage& deepStorage, MemoryBudget& memory)
    : files_(files), folder_(std::move(folder)), deepStorage_(deepStorage), memory_(memory) {
  createFolders(files_, folder_);
  removeTemporaries(files_, folder_);
}

std::vector<std::string> SegmentCache::keys() const {
  auto names = files_.list(folder_);
  for (auto& name : names) {
    std::ranges::replace(name, kFlatSeparator, '/');
  }
  return names;
}

Segment SegmentCache::open(const SegmentFile& file) const {
  if (auto segment = openIfSound(file)) {
    return std::move(*segment);
  }
  const auto bytes = fetch(file);
  try {
    remove(file.key);
    crashPoint("before-load");
    createDurably(files_, pathOf(file.key), bytes.bytes());
    crashPoint("after-load");
    return openCopy(file);
  } catch (const Error& error) {
    throw Error(error.kind() == ErrorKind::Unavailable ? ErrorKind::ResourceLimit : error.kind(),
                error.what());
  }
}

std::optional<Segment> SegmentCache::openIfSound(const SegmentFile& file) const {
  const auto path = pathOf(file.key);
  try {
    if (!files_.exists(path)) {
      return std::nullopt;
    }
    return openCopy(file);
  } catch (const Error& error) {
    log::warning("Fetching a segment again: {}", error.what());
    return std::nullopt;
  }
}

Blob SegmentCache::fetch(const SegmentFile& file) const {
  auto bytes = deepStorage_.read(file.key);
  if (!bytes) {
    fail(ErrorKind::NotFound, "[{}] is not in deep storage [{}]; all nodes must share one --deep-storage",
         file.key, deepStorage_.location());
  }
  if (checksum(bytes->bytes()) != file.checksum) {
    fail(ErrorKind::Corrupt, "[{}] in deep storage [{}] is damaged", file.key, deepStorage_.location());
  }
  return std::move(*bytes);
}

Segment SegmentCache::openCopy(const SegmentFile& file) const {
  const auto path = pathOf(file.key);
  const auto mapped = files_.map(path);
  auto segment = openSegment(mapped, path.string(), memory_);
  releasePages(files_, mapped);
  if (segment.id != file.id.value) {
    fail(ErrorKind::Corrupt, "[{}] holds segment [{}], not [{}]", path.string(), segment.id, file.id.value);
  }
  return segment;
}

void SegmentCache::remove(const std::string& key) const {
  files_.remove(pathOf(key));
}

Path SegmentCache::pathOf(std::string key) const {
  std::ranges::replace(key, '/', kFlatSeparator);
  return folder_ / key;
}

std::optional<SegmentId> damagedSegmentIn(const Error& error) {
  constexpr std::string_view kBefore = "Segment [";
  const std::string_view message = error.what();
  const auto start = message.find(kBefore);
  const auto end = message.rfind("] is damaged: ");
  if (error.kind() != ErrorKind::Corrupt || end == std::string_view::npos || start > end) {
    return std::nullopt;
  }
  return SegmentId{std::string(message.substr(0, end).substr(start + kBefore.size()))};
}

}  // namespace henge
