// Bytes by digest, for as long as the memory budget can spare the room. What was used longest ago goes first.
// A key names all that its value depends on, so nothing is ever invalidated. Thread-safe.
#pragma once

#include <map>
#include <optional>

#include "base/bytes.hpp"
#include "base/digest.hpp"
#include "base/memory_budget.hpp"

namespace henge {

class BlobCache {
 public:
  explicit BlobCache(MemoryBudget& memory) : memory_(memory) {}

  std::optional<Blob> get(const Digest& key);
  void put(const Digest& key, Blob value);

 private:
  struct Entry {
    explicit Entry(MemoryBudget& memory) : slot(memory) {}

    CacheSlot slot;
    /// Tells whether the slot was emptied, without counting as a use.
    std::weak_ptr<Blob> value;
  };

  MemoryBudget& memory_;
  std::mutex mutex_;
  std::map<Digest, Entry> entries_;
  std::size_t sweepAtEntries_ = 0;
};

}  // namespace henge
