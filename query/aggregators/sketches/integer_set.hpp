// An exact set of 64-bit numbers: a hash table while they lie far apart, and a bitset once they lie close.
#pragma once

#include "base/bytes.hpp"
#include "query/aggregators/sketches/mix_bits.hpp"

namespace henge {

class IntegerSet {
 public:
  // These two keep `heapBytes`, a total over any number of sets, up to date.
  void add(std::uint64_t value, std::size_t& heapBytes) {
    if (const auto word = (value / 64) - firstWord_; isBitset_ && word < words_.size()) {
      words_[word] |= std::uint64_t{1} << (value % 64);
    } else {
      makeRoomAndAdd(value, heapBytes);
    }
  }
  void addAll(const IntegerSet& other, std::size_t& heapBytes);

  /// Starts to fetch what adding that value will touch.
  void prefetch(std::uint64_t value) const {
    const std::size_t word = isBitset_ ? (value / 64) - firstWord_ : slotOf(value);
    __builtin_prefetch(words_.data() + std::min(word, words_.size()));
  }

  [[nodiscard]] bool isEmpty() const { return words_.empty(); }
  [[nodiscard]] std::size_t size() const;
  /// Ascending.
  [[nodiscard]] std::vector<std::uint64_t> values() const;

 private:
  /// Both included.
  struct Extent {
    std::uint64_t least = UINT64_MAX;
    std::uint64_t most = 0;
  };

  [[nodiscard]] std::size_t slotOf(std::uint64_t value) const {
    return words_.empty() ? 0 : mixBits(value) & (words_.size() - 1);
  }
  template <class Visit>
  void forEach(Visit visit) const;
  [[nodiscard]] Extent extent() const;

  void makeRoomAndAdd(std::uint64_t value, std::size_t& heapBytes);
  /// For `count` more values within `added`.
  void makeRoom(Extent added, std::size_t count, std::size_t& heapBytes);
  // These two need the room.
  void insert(std::uint64_t value);
  void insertAll(const IntegerSet& other);

  /// The bits, or else the slots, of which the free ones hold zero.
  Buffer<std::uint64_t> words_;
  std::uint64_t firstWord_ = 0;
  std::uint32_t usedSlots_ = 0;
  bool isBitset_ = false;
  bool hasZero_ = false;
};

}  // namespace henge
