#include "segment/selection.hpp"

#include "segment/kernels.hpp"

namespace henge {

RowMask RowMask::of(Range rows) {
  RowMask mask;
  if (rows.size() == 0) {
    return mask;
  }
  const auto last = rows.end - 1;
  std::fill(mask.words.begin() + (rows.begin / 64), mask.words.begin() + (last / 64) + 1, ~std::uint64_t{0});
  mask.words[rows.begin / 64] &= ~std::uint64_t{0} << (rows.begin % 64);
  mask.words[last / 64] &= ~std::uint64_t{0} >> (63 - (last % 64));
  return mask;
}

std::uint32_t RowMask::count() const {
  return static_cast<std::uint32_t>(kernels::countBits(words));
}

}  // namespace henge
