#include "query/aggregate/key_layout.hpp"

#include "segment/vector_loop.hpp"

namespace henge {

KeyLayout::KeyLayout(std::vector<KeyCoderPtr> coders) : coders_(std::move(coders)) {
  std::optional<std::size_t> openWord;
  std::uint64_t filled = 1;
  bool anyWide = false;
  for (const auto& coder : coders_) {
    Place place{.radix = coder->radix()};
    if (place.radix > 1) {
      if (!openWord || filled > UINT64_MAX / place.radix) {
        openWord = wordsPerKey_++;
        filled = 1;
      }
      place.digitWord = *openWord;
      place.stride = std::exchange(filled, filled * place.radix);
    }
    if (coder->isWide()) {
      place.wideWord = wordsPerKey_++;
      anyWide = true;
    }
    places_.push_back(place);
  }
  wordsPerKey_ = std::max<std::size_t>(wordsPerKey_, 1);
  if (wordsPerKey_ == 1 && !anyWide) {
    keyCount_ = filled;
  }
}

Buffer<std::uint32_t> KeyLayout::packNarrow(std::vector<KeyCodes> parts, std::size_t count) const {
  if (parts.size() == 1 && !parts[0].constant) {
    return std::move(parts[0].digits);
  }
  std::uint64_t base = 0;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    base += parts[part].constant.value_or(0) * places_[part].stride;
  }
  Buffer<std::uint32_t> keys(count, static_cast<std::uint32_t>(base));
  for (std::size_t part = 0; part < parts.size(); ++part) {
    const auto stride = static_cast<std::uint32_t>(places_[part].stride);
    kernels::vectorLoop(parts[part].digits.size(),
                        [stride, digits = parts[part].digits.data(), sums = keys.data()](std::size_t at) {
                          sums[at] += digits[at] * stride;
                        });
  }
  return keys;
}

Buffer<std::uint64_t> KeyLayout::pack(const std::vector<KeyCodes>& parts, std::size_t count) const {
  Buffer<std::uint64_t> keys(count * wordsPerKey_, 0);
  for (std::size_t part = 0; part < parts.size(); ++part) {
    const auto& codes = parts[part];
    const auto place = places_[part];
    const auto width = wordsPerKey_;
    if (place.radix > 1) {
      const auto repeated = Buffer<std::uint32_t>(codes.constant ? count : 0, codes.constant.value_or(0));
      kernels::vectorLoop(count, [width, stride = place.stride, words = keys.data() + place.digitWord,
                                  digits = (codes.constant ? repeated : codes.digits).data()](
                                     std::size_t at) { words[at * width] += digits[at] * stride; });
    }
    for (std::size_t at = 0; at < codes.words.size(); ++at) {
      keys[(at * width) + place.wideWord] = codes.words[at];
    }
  }
  return keys;
}

std::vector<ColumnPtr> KeyLayout::unpack(std::span<const std::uint64_t> keys) const {
  const auto count = keys.size() / wordsPerKey_;
  std::vector<ColumnPtr> columns;
  for (std::size_t part = 0; part < coders_.size(); ++part) {
    const auto place = places_[part];
    KeyCodes codes{.digits = Buffer<std::uint32_t>(count),
                   .words = Buffer<std::uint64_t>(coders_[part]->isWide() ? count : 0)};
    for (std::size_t at = 0; at < count; ++at) {
      auto digits = keys[(at * wordsPerKey_) + place.digitWord];
      // Most keys need one of the two divisions, or neither.
      digits = place.stride > 1 ? digits / place.stride : digits;
      codes.digits[at] = static_cast<std::uint32_t>(digits < place.radix ? digits : digits % place.radix);
    }
    for (std::size_t at = 0; at < codes.words.size(); ++at) {
      codes.words[at] = keys[(at * wordsPerKey_) + place.wideWord];
    }
    columns.push_back(coders_[part]->decode(std::move(codes)));
  }
  return columns;
}

}  // namespace henge
