// Which rows to read. Every column is cut into blocks of the same rows, and the engine works a block at a
// time.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <functional>

#include "base/bytes.hpp"

namespace henge {

/// Part of the stored format. A block of longs takes half of a 32 KiB first-level cache.
inline constexpr std::uint32_t kBlockRows = 2048;

constexpr std::uint32_t blocksFor(std::size_t rows) {
  return static_cast<std::uint32_t>((rows + kBlockRows - 1) / kBlockRows);
}

/// From `begin` up to, but not including, `end`: rows of a table, or ids of a dictionary.
struct Range {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  [[nodiscard]] std::uint32_t size() const { return end - begin; }
  friend bool operator==(const Range&, const Range&) = default;
};

/// Cuts at the multiples of `step`.
std::vector<Range> cutRange(Range range, std::uint32_t step);

/// One bit for each row of a block.
struct RowMask {
  static constexpr std::uint32_t kWords = kBlockRows / 64;

  std::array<std::uint64_t, kWords> words{};

  static RowMask of(Range rows);

  [[nodiscard]] std::uint32_t count() const;
  [[nodiscard]] bool test(std::uint32_t row) const { return ((words[row / 64] >> (row % 64)) & 1U) != 0; }
  void set(std::uint32_t row, bool value = true) { words[row / 64] |= std::uint64_t{value} << (row % 64); }

  /// Those that are not zero. Listing them first spares a branch on each, which could not be predicted.
  template <class Visit>
  void forEachWord(Visit visit) const {
    std::uint32_t used = 0;
    for (std::uint32_t word = 0; word < kWords; ++word) {
      used |= static_cast<std::uint32_t>(words[word] != 0) << word;
    }
    for (; used != 0; used &= used - 1) {
      visit(static_cast<std::uint32_t>(std::countr_zero(used)));
    }
  }

  template <class Visit>
  void forEach(Visit visit) const {
    forEachWord([&](std::uint32_t word) {
      for (auto bits = words[word]; bits != 0; bits &= bits - 1) {
        visit((word * 64) + static_cast<std::uint32_t>(std::countr_zero(bits)));
      }
    });
  }

  RowMask& operator&=(const RowMask& other) {
    std::ranges::transform(words, other.words, words.begin(), std::bit_and());
    return *this;
  }
  RowMask& operator|=(const RowMask& other) {
    std::ranges::transform(words, other.words, words.begin(), std::bit_or());
    return *this;
  }
  [[nodiscard]] RowMask without(const RowMask& other) const {
    RowMask rest;
    std::ranges::transform(words, other.words, rest.words.begin(),
                           [](auto kept, auto gone) { return kept & ~gone; });
    return rest;
  }
};

/// Some rows of one block.
class Selection {
 public:
  /// All the rows of that block.
  Selection(std::uint32_t block, std::size_t tableRows)
      : block_(block),
        blockRows_(static_cast<std::uint32_t>(std::min<std::size_t>(kBlockRows, tableRows - firstRow()))),
        count_(blockRows_),
        mask_(RowMask::of({0, blockRows_})) {}

  /// Those rows of the table, which lie in one block.
  static Selection of(Range rows, std::size_t tableRows);

  [[nodiscard]] std::uint32_t block() const { return block_; }
  [[nodiscard]] std::uint32_t firstRow() const { return block_ * kBlockRows; }
  [[nodiscard]] std::uint32_t blockRows() const { return blockRows_; }
  [[nodiscard]] std::uint32_t count() const { return count_; }
  [[nodiscard]] const RowMask& mask() const { return mask_; }

  [[nodiscard]] bool empty() const { return count_ == 0; }
  [[nodiscard]] bool isWhole() const { return count_ == blockRows_; }
  /// So few that fetching them one by one beats decoding the block.
  [[nodiscard]] bool isSparse() const { return count_ * 128 < blockRows_; }

  void keep(const RowMask& mask) {
    mask_ &= mask;
    count_ = mask_.count();
  }

  [[nodiscard]] Selection whole() const { return {block_, firstRow() + blockRows_}; }

  /// Appends the selected rows' numbers in the table.
  void appendRows(Buffer<std::uint32_t>& rows) const {
    mask_.forEach([&](std::uint32_t row) { rows.push_back(firstRow() + row); });
  }

 private:
  std::uint32_t block_;
  std::uint32_t blockRows_;
  std::uint32_t count_;
  RowMask mask_;
};

}  // namespace henge
