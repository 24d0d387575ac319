#include "query/spill/spill_space.hpp"

#include "base/codec.hpp"

namespace henge {

SpillSpace::SpillSpace(MemoryBudget& memory, FileSystem& files, Path folder, std::optional<std::size_t> share)
    : memory_(&memory),
      files_(&files),
      folder_(std::move(folder)),
      share_(std::min(share.value_or(SIZE_MAX), memory.limitBytes() / 3)) {}

bool SpillSpace::isTooMuch(std::size_t bytes) const {
  // What is left counts none of this operator's own, so many queries settle at a small share each.
  return bytes > share_ || (bytes > memory_->limitBytes() / 64 && bytes > memory_->availableBytes() * 2 / 3);
}

Blob SpillSpace::write(std::string_view bytes) const {
  const auto written = *writtenBytes_ += bytes.size();
  if (written / kDiskPerMemory > memory_->limitBytes()) {
    fail(ErrorKind::ResourceLimit, "The query needs more than {} MiB of disk, which is {} times --memory",
         memory_->limitBytes() / kMiB * kDiskPerMemory, kDiskPerMemory);
  }
  return spillToDisk(*files_, folder_, bytes);
}

Table SpilledTable::read() const {
  return codec::decode<Table>(file->bytes().substr(offset, size));
}

SpilledTable SpillWriter::add(const Table& table) {
  const auto bytes = codec::encode(table);
  const std::scoped_lock lock(mutex_);
  SpilledTable spilled{file_, unwritten_.size(), bytes.size()};
  unwritten_ += bytes;
  if (unwritten_.size() >= kFileBytes) {
    writeFile();
  }
  return spilled;
}

void SpillWriter::flush() {
  const std::scoped_lock lock(mutex_);
  if (!unwritten_.empty()) {
    writeFile();
  }
}

void SpillWriter::writeFile() {
  *file_ = space_.write(unwritten_);
  file_ = std::make_shared<Blob>();
  unwritten_.clear();
}

}  // namespace henge
