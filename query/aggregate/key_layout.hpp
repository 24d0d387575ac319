// Packs the parts of a key into as few words as their radixes allow. A key that fits a small number is its
// group's place in an array, and nothing is hashed.
#pragma once

#include "query/aggregate/key_coder.hpp"

namespace henge {

/// Immutable, so safe to share between threads.
class KeyLayout {
 public:
  explicit KeyLayout(std::vector<KeyCoderPtr> coders);

  [[nodiscard]] const std::vector<KeyCoderPtr>& coders() const { return coders_; }
  [[nodiscard]] std::size_t wordsPerKey() const { return wordsPerKey_; }

  /// How many keys there can be, if each is one word of digits.
  [[nodiscard]] std::optional<std::uint64_t> keyCount() const { return keyCount_; }

  /// The keys as 32-bit numbers, which keyCount() must allow. `parts` have `count` codes each, or a constant.
  [[nodiscard]] Buffer<std::uint32_t> packNarrow(std::vector<KeyCodes> parts, std::size_t count) const;
  /// wordsPerKey() words for each key.
  [[nodiscard]] Buffer<std::uint64_t> pack(const std::vector<KeyCodes>& parts, std::size_t count) const;

  /// A column for each part.
  [[nodiscard]] std::vector<ColumnPtr> unpack(std::span<const std::uint64_t> keys) const;

 private:
  struct Place {
    std::uint64_t radix = 1;
    std::uint64_t stride = 1;
    std::size_t digitWord = 0;
    std::size_t wideWord = 0;
  };

  std::vector<KeyCoderPtr> coders_;
  std::vector<Place> places_;
  std::size_t wordsPerKey_ = 0;
  std::optional<std::uint64_t> keyCount_;
};

}  // namespace henge
