// Compares and copies texts inline. Most values are so short that a call of memcmp or memcpy costs more than
// the work.
#pragma once

#include "base/bytes.hpp"

namespace henge {

/// Calls visit(Word{}, offset) for words, which may overlap, that cover exactly `size` bytes. All sizes from
/// 4 to 16 take the same branch, so the processor need not guess the length of a value.
template <class Visit>
[[gnu::always_inline]] inline void coverWithWords(std::size_t size, Visit visit) {
  if (size > 16) {
    for (std::size_t at = 0; at + 16 < size; at += 16) {
      visit(std::uint64_t{}, at);
      visit(std::uint64_t{}, at + 8);
    }
    visit(std::uint64_t{}, size - 16);
    visit(std::uint64_t{}, size - 8);
  } else if (size >= 4) {
    const auto step = size / 8 * 4;
    visit(std::uint32_t{}, 0);
    visit(std::uint32_t{}, step);
    visit(std::uint32_t{}, size - 4 - step);
    visit(std::uint32_t{}, size - 4);
  } else if (size > 0) {
    visit(std::uint8_t{}, 0);
    visit(std::uint8_t{}, size / 2);
    visit(std::uint8_t{}, size - 1);
  }
}

[[gnu::always_inline]] inline bool isSameText(std::string_view one, std::string_view other) {
  if (one.size() != other.size()) {
    return false;
  }
  std::uint64_t differences = 0;
  coverWithWords(one.size(), [&]<class Word>(Word, std::size_t at) {
    differences |= loadUnaligned<Word>(one.data() + at) ^ loadUnaligned<Word>(other.data() + at);
  });
  return differences == 0;
}

/// `to` has room for the text, and does not overlap it.
[[gnu::always_inline]] inline void copyText(std::string_view text, char* to) {
  coverWithWords(text.size(), [&]<class Word>(Word, std::size_t at) {
    std::memcpy(to + at, text.data() + at, sizeof(Word));
  });
}

}  // namespace henge
