// The distinct strings of a column. Rows hold ids into it, and id 0 is null.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "segment/vector.hpp"

namespace henge {

/// Immutable, so safe to share between threads.
class Dictionary {
 public:
  /// Entry `id` is bytes[offsets[id]] up to bytes[offsets[id + 1]].
  struct Storage {
    Buffer<char> bytes;
    Buffer<std::uint32_t> offsets{0, 0};

    [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(offsets.size() - 1); }
    [[nodiscard]] std::size_t heapBytes() const { return bytes.capacity() + (4 * offsets.capacity()); }
    [[nodiscard]] std::string_view operator[](std::uint32_t id) const {
      return {bytes.data() + offsets[id], offsets[id + 1] - offsets[id]};
    }
    /// Throws ResourceLimit past 4 GiB.
    void append(std::string_view value);
  };

  /// Sees the entries that `storage` has now. It may grow later, but only within its capacity.
  Dictionary(std::shared_ptr<const Storage> storage, bool sorted, std::shared_ptr<const void> lineage = {});

  static std::shared_ptr<const Dictionary> of(Storage storage, bool sorted);

  /// Counts the null entry.
  [[nodiscard]] std::uint32_t size() const { return size_; }
  [[nodiscard]] std::size_t heapBytes() const { return offsets_[size_] + (4 * std::size_t{size_}); }
  [[nodiscard]] std::string_view operator[](std::uint32_t id) const {
    return {bytes_ + offsets_[id], offsets_[id + 1] - offsets_[id]};
  }

  /// Whether ids ascend with their values' bytes.
  [[nodiscard]] bool isSorted() const { return sorted_; }

  /// The first id but null whose value is not below `value`. The dictionary must be sorted.
  [[nodiscard]] std::uint32_t lowerBound(std::string_view value) const;

  /// Whether the smaller of the two is a prefix of the larger, so that ids mean the same in both.
  [[nodiscard]] bool sharesIdsWith(const Dictionary& other) const {
    return this == &other || (lineage_ && lineage_ == other.lineage_);
  }

 private:
  std::shared_ptr<const Storage> storage_;
  std::shared_ptr<const void> lineage_;
  const char* bytes_;
  const std::uint32_t* offsets_;
  std::uint32_t size_;
  bool sorted_;
};

using DictionaryPtr = std::shared_ptr<const Dictionary>;

/// Gives each new string the next id. Not thread-safe, but its snapshots are, even while it grows.
class DictionaryBuilder {
 public:
  DictionaryBuilder() = default;
  DictionaryBuilder(DictionaryBuilder&&) = default;
  DictionaryBuilder& operator=(DictionaryBuilder&&) = default;

  std::uint32_t intern(std::string_view value) { return intern(value, hashOf(value)); }

  /// For each id of `other`, the id of the same value here.
  Buffer<std::uint32_t> internAll(const Dictionary& other);

  [[nodiscard]] std::uint32_t size() const { return storage_->size(); }
  [[nodiscard]] std::size_t heapBytes() const {
    return storage_->heapBytes() + (sizeof(Slot) * slots_.size());
  }

  /// Takes constant time.
  [[nodiscard]] DictionaryPtr snapshot() const;

 private:
  struct Slot {
    std::uint32_t hash;
    std::uint32_t id;  ///< kNullId while the slot is free.
  };

  static std::uint32_t hashOf(std::string_view value);
  std::uint32_t intern(std::string_view value, std::uint32_t hash);
  void store(std::string_view value);
  void growSlots();

  std::shared_ptr<Dictionary::Storage> storage_ = std::make_shared<Dictionary::Storage>();
  std::shared_ptr<const void> lineage_ = std::make_shared<char>();
  Buffer<Slot> slots_ = Buffer<Slot>(16, Slot{});
};

}  // namespace henge
