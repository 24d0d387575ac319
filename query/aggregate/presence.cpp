#include "query/aggregate/presence.hpp"

namespace henge {

Presence::Presence(std::size_t places) {
  constexpr std::size_t kMostBytes = 256 * kKiB;
  if (places <= kMostBytes) {
    bytes_.assign(places, 0);
  } else {
    bits_.assign((places + 63) / 64, 0);
  }
}

void Presence::mark(GroupNumbers places) {
  auto* bytes = bytes_.data();
  auto* bits = bits_.data();
  if (bits_.empty()) {
    for (const auto place : places) {
      bytes[place] = 1;
    }
  } else {
    for (const auto place : places) {
      bits[place / 64] |= std::uint64_t{1} << (place % 64);
    }
  }
}

Buffer<std::uint32_t> Presence::markedIn(Range places) const {
  if (bits_.empty()) {
    return numbersMarked(&bytes_[places.begin], places);
  }
  Buffer<std::uint32_t> marked(places.size());
  auto* next = marked.data();
  for (auto word = places.begin / 64; word * 64 < places.end; ++word) {
    for (auto bits = bits_[word]; bits != 0; bits &= bits - 1) {
      if (const auto place = (word * 64) + std::countr_zero(bits); place - places.begin < places.size()) {
        *next++ = place;
      }
    }
  }
  marked.resize(next - marked.data());
  return marked;
}

}  // namespace henge
