#include "query/cache/blob_cache.hpp"

namespace henge {
namespace {

/// An entry's own size, and that of an emptied one which has yet to be swept.
constexpr std::size_t kEntryOverheadBytes = 512;

}  // namespace

std::optional<Blob> BlobCache::get(const Digest& key) {
  const std::scoped_lock lock(mutex_);
  const auto entry = entries_.find(key);
  const auto value = entry == entries_.end() ? nullptr : entry->second.slot.get<Blob>();
  return value ? std::optional(*value) : std::nullopt;
}

void BlobCache::put(const Digest& key, Blob value) {
  const auto bytes = value.size() + kEntryOverheadBytes;
  const auto shared = std::make_shared<Blob>(std::move(value));
  const std::scoped_lock lock(mutex_);
  if (entries_.size() >= sweepAtEntries_) {
    std::erase_if(entries_, [](const auto& entry) { return entry.second.value.expired(); });
    sweepAtEntries_ = 2 * entries_.size();
  }
  auto& entry = entries_.try_emplace(key, memory_).first->second;
  entry.value = shared;
  entry.slot.put(shared, bytes);
}

}  // namespace henge
