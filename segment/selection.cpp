#include "segment/selection.hpp"

#include "segment/kernels.hpp"

namespace henge {

std::vector<Range> cutRange(Range range, std::uint32_t step) {
  std::vector<Range> pieces;
  for (auto begin = range.begin; begin < range.end; begin = pieces.back().end) {
    pieces.push_back({begin, std::min(range.end, ((begin / step) + 1) * step)});
  }
  return pieces;
}

Selection Selection::of(Range rows, std::size_t tableRows) {
  Selection selection(rows.begin / kBlockRows, tableRows);
  if (rows.size() < selection.count()) {
    selection.keep(RowMask::of({rows.begin - selection.firstRow(), rows.end - selection.firstRow()}));
  }
  return selection;
}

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
