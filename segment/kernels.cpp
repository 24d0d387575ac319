#include "segment/kernels.hpp"

#include <algorithm>
#include <array>

#include "segment/vector_loop.hpp"

// Highway compiles this file once per instruction set. Those that add little over a neighbour are left out.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "segment/kernels.cpp"
// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
#include <hwy/contrib/sort/vqsort.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace henge::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

void unpackLanes(const std::uint32_t* HWY_RESTRICT packed, std::uint32_t width, std::uint32_t count,
                 std::uint32_t base, std::uint32_t* HWY_RESTRICT out) {
  // The processor's own prefetching stops at the end of each page, and a block is about one page.
  constexpr std::size_t kWordsAhead = 1024;
  const hn::CappedTag<std::uint32_t, kPackedLanes> tag;
  const auto mask = hn::Set(tag, static_cast<std::uint32_t>((std::uint64_t{1} << width) - 1));
  const auto bases = hn::Set(tag, base);
  for (std::uint32_t first = 0, bit = 0; first < count; first += kPackedLanes, bit += width) {
    const auto* words = packed + (std::size_t{bit / 32} * kPackedLanes);
    __builtin_prefetch(words + kWordsAhead);
    const auto shift = static_cast<int>(bit % 32);
    const bool straddles = (bit % 32) + width > 32;
    for (std::size_t lane = 0; lane < kPackedLanes; lane += hn::Lanes(tag)) {
      auto values = hn::ShiftRightSame(hn::LoadU(tag, words + lane), shift);
      if (straddles) {
        values = hn::Or(values, hn::ShiftLeftSame(hn::LoadU(tag, words + kPackedLanes + lane), 32 - shift));
      }
      hn::StoreU(hn::Add(hn::And(values, mask), bases), tag, out + first + lane);
    }
  }
}

/// For each byte, the places of its set bits. Highway 1.0 has such a table for AVX2, but GCC copies it to the
/// stack on every use, which makes a filtered sum four times slower.
alignas(32) constexpr auto kSetBitPlaces = [] {
  std::array<std::array<std::uint32_t, 8>, 256> places{};
  for (std::uint32_t byte = 0; byte < places.size(); ++byte) {
    for (std::uint32_t bits = byte, at = 0; bits != 0; bits &= bits - 1) {
      places[byte][at++] = std::countr_zero(bits);
    }
  }
  return places;
}();

void compactLanes(std::uint32_t* values, const RowMask& mask) {
  const hn::CappedTag<std::uint32_t, 16> tag;
  std::size_t kept = 0;
  mask.forEachWord([&](std::size_t word) HWY_ATTR {
    for (std::size_t bit = 0; bit < 64; bit += hn::Lanes(tag)) {
      const std::uint64_t bits = (mask.words[word] >> bit) & ((std::uint64_t{1} << hn::Lanes(tag)) - 1);
      // Compressing straight to memory is microcoded on AMD's Zen 4, and several times slower.
      const auto some = hn::LoadU(tag, values + (word * 64) + bit);
      const auto packed =
          hn::MaxLanes(tag) <= 8
              ? hn::TableLookupLanes(some, hn::SetTableIndices(tag, kSetBitPlaces[bits].data()))
              : hn::CompressBits(some, reinterpret_cast<const std::uint8_t*>(&bits));
      hn::StoreU(packed, tag, values + kept);
      kept += __builtin_popcountll(bits);
    }
  });
}

template <class T>
RowMask betweenLanes(std::span<const T> values, T least, T most) {
  const hn::CappedTag<T, 16> tag;
  const auto lowest = hn::Set(tag, least);
  const auto highest = hn::Set(tag, most);
  RowMask mask;
  const auto wholeWords = values.size() / 64;
  for (std::size_t word = 0; word < wholeWords; ++word) {
    std::uint64_t matches = 0;
    for (std::size_t bit = 0; bit < 64; bit += hn::Lanes(tag)) {
      const auto some = hn::LoadU(tag, values.data() + (word * 64) + bit);
      std::uint64_t bits = 0;
      auto* bytes = reinterpret_cast<std::uint8_t*>(&bits);
      if constexpr (std::is_floating_point_v<T>) {
        hn::StoreMaskBits(tag, hn::And(hn::Ge(some, lowest), hn::Le(some, highest)), bytes);
      } else {
        hn::StoreMaskBits(tag, hn::Not(hn::Or(hn::Lt(some, lowest), hn::Gt(some, highest))), bytes);
      }
      matches |= bits << bit;
    }
    mask.words[word] = matches;
  }
  for (auto row = static_cast<std::uint32_t>(wholeWords * 64); row < values.size(); ++row) {
    mask.set(row, values[row] >= least && values[row] <= most);
  }
  return mask;
}

RowMask idsBetween(std::span<const std::uint32_t> values, std::uint32_t least, std::uint32_t most) {
  return betweenLanes(values, least, most);
}

RowMask longsBetween(std::span<const std::int64_t> values, std::int64_t least, std::int64_t most) {
  return betweenLanes(values, least, most);
}

RowMask doublesBetween(std::span<const double> values, double least, double most) {
  return betweenLanes(values, least, most);
}

RowMask idsInSet(std::span<const std::uint32_t> values, std::span<const std::uint32_t> set) {
  const hn::CappedTag<std::uint32_t, kPackedLanes> tag;
  const hn::RebindToSigned<decltype(tag)> signedTag;
  const auto firstWords = hn::LoadU(tag, set.data());
  const bool fitsVector = set.size() == hn::Lanes(tag);
  RowMask mask;
  const auto wholeWords = values.size() / 64;
  for (std::size_t word = 0; word < wholeWords; ++word) {
    for (std::size_t bit = 0; bit < 64; bit += hn::Lanes(tag)) {
      const auto some = hn::LoadU(tag, values.data() + (word * 64) + bit);
      const auto places = hn::BitCast(signedTag, hn::ShiftRight<5>(some));
      const auto words = fitsVector ? hn::TableLookupLanes(firstWords, hn::IndicesFromVec(tag, places))
                                    : hn::GatherIndex(tag, set.data(), places);
      std::uint64_t bits = 0;
      hn::StoreMaskBits(tag, hn::TestBit(hn::Shr(words, hn::And(some, hn::Set(tag, 31))), hn::Set(tag, 1)),
                        reinterpret_cast<std::uint8_t*>(&bits));
      mask.words[word] |= bits << bit;
    }
  }
  for (auto row = static_cast<std::uint32_t>(wholeWords * 64); row < values.size(); ++row) {
    mask.set(row, ((set[values[row] / 32] >> (values[row] % 32)) & 1U) != 0);
  }
  return mask;
}

/// Compares in full only where the part's first, middle and last bytes are in place.
std::size_t findText(std::string_view text, std::string_view part) {
  const hn::CappedTag<std::uint8_t, 64> tag;
  std::size_t start = 0;
  const auto hasByte = [&](std::size_t at) HWY_ATTR {
    return hn::Eq(hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(text.data()) + start + at),
                  hn::Set(tag, static_cast<std::uint8_t>(part[at])));
  };
  for (; start + hn::Lanes(tag) + part.size() <= text.size(); start += hn::Lanes(tag)) {
    std::uint64_t bits = 0;
    hn::StoreMaskBits(tag, hn::And(hn::And(hasByte(0), hasByte(part.size() / 2)), hasByte(part.size() - 1)),
                      reinterpret_cast<std::uint8_t*>(&bits));
    for (; bits != 0; bits &= bits - 1) {
      if (const auto at = start + std::countr_zero(bits); text.substr(at).starts_with(part)) {
        return at;
      }
    }
  }
  return text.find(part, start);
}

double sumDoubles(std::span<const double> values) {
  const hn::CappedTag<double, 8> tag;
  const auto lanes = hn::Lanes(tag);
  auto even = hn::Zero(tag);
  auto odd = hn::Zero(tag);
  std::size_t index = 0;
  for (; index + (2 * lanes) <= values.size(); index += 2 * lanes) {
    even = hn::Add(even, hn::LoadU(tag, values.data() + index));
    odd = hn::Add(odd, hn::LoadU(tag, values.data() + index + lanes));
  }
  double total = hn::GetLane(hn::SumOfLanes(tag, hn::Add(even, odd)));
  for (; index < values.size(); ++index) {
    total += values[index];
  }
  return total;
}

std::pair<double, double> doubleExtremes(std::span<const double> values) {
  const hn::CappedTag<double, 8> tag;
  auto lows = hn::Set(tag, values[0]);
  auto highs = lows;
  auto nans = hn::IsNaN(lows);
  std::size_t index = 0;
  for (; index + hn::Lanes(tag) <= values.size(); index += hn::Lanes(tag)) {
    const auto some = hn::LoadU(tag, values.data() + index);
    lows = hn::Min(lows, some);
    highs = hn::Max(highs, some);
    nans = hn::Or(nans, hn::IsNaN(some));
  }
  // Highway's emulated MinOfLanes and MaxOfLanes are wrong where all lanes are infinite.
  std::array<double, 8> lanes{};
  hn::StoreU(lows, tag, lanes.data());
  double least = *std::min_element(lanes.begin(), lanes.begin() + hn::Lanes(tag));
  hn::StoreU(highs, tag, lanes.data());
  double most = *std::max_element(lanes.begin(), lanes.begin() + hn::Lanes(tag));
  bool anyNaN = !hn::AllFalse(tag, nans);
  for (const double value : values.subspan(index)) {
    least = value < least ? value : least;
    most = value > most ? value : most;
    anyNaN = anyNaN || __builtin_isnan(value) != 0;
  }
  return anyNaN ? std::pair(__builtin_nan(""), __builtin_nan("")) : std::pair(least, most);
}

bool hasVectors() {
  return HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128;
}

VectorSet chosenSet() {
  if (HWY_TARGET == HWY_AVX3) {
    return VectorSet::Avx512;
  }
  return HWY_TARGET == HWY_AVX2 ? VectorSet::Avx2 : VectorSet::Baseline;
}

// The compiler vectorises the rest by itself, for the instruction set of the enclosing namespace.

void addBaseLanes(std::span<const std::uint32_t> offsets, std::int64_t base, std::int64_t* HWY_RESTRICT out) {
  for (std::size_t index = 0; index < offsets.size(); ++index) {
    out[index] = base + offsets[index];
  }
}

void unscaleLanes(std::span<const std::uint32_t> offsets, double base, double divisor,
                  double* HWY_RESTRICT out) {
  for (std::size_t index = 0; index < offsets.size(); ++index) {
    out[index] = (base + static_cast<std::int32_t>(offsets[index])) / divisor;
  }
}

std::size_t countWordBits(std::span<const std::uint64_t> words) {
  std::size_t count = 0;
  for (const auto word : words) {
    count += __builtin_popcountll(word);
  }
  return count;
}

std::int64_t sumLongs(std::span<const std::int64_t> values) {
  std::uint64_t total = 0;
  for (const auto value : values) {
    total += static_cast<std::uint64_t>(value);
  }
  return static_cast<std::int64_t>(total);
}

std::pair<std::int64_t, std::int64_t> longExtremes(std::span<const std::int64_t> values) {
  auto least = values[0];
  auto most = values[0];
  for (const auto value : values) {
    least = value < least ? value : least;
    most = value > most ? value : most;
  }
  return {least, most};
}

}  // namespace henge::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace henge::kernels {

HWY_EXPORT(unpackLanes);
HWY_EXPORT(compactLanes);
HWY_EXPORT(idsBetween);
HWY_EXPORT(longsBetween);
HWY_EXPORT(doublesBetween);
HWY_EXPORT(idsInSet);
HWY_EXPORT(findText);
HWY_EXPORT(chosenSet);
HWY_EXPORT(sumDoubles);
HWY_EXPORT(hasVectors);
HWY_EXPORT(addBaseLanes);
HWY_EXPORT(unscaleLanes);
HWY_EXPORT(countWordBits);
HWY_EXPORT(sumLongs);
HWY_EXPORT(longExtremes);
HWY_EXPORT(doubleExtremes);

void pack(std::span<const std::uint32_t> values, std::uint32_t width, std::uint32_t* out) {
  for (std::size_t first = 0, bit = 0; first < values.size(); first += kPackedLanes, bit += width) {
    auto* words = out + ((bit / 32) * kPackedLanes);
    const auto shift = bit % 32;
    const auto lanes = std::min<std::size_t>(kPackedLanes, values.size() - first);
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      words[lane] |= values[first + lane] << shift;
    }
    for (std::size_t lane = 0; shift + width > 32 && lane < lanes; ++lane) {
      words[kPackedLanes + lane] = values[first + lane] >> (32 - shift);
    }
  }
}

void unpack(const std::uint32_t* packed, std::uint32_t width, std::uint32_t count, std::uint32_t base,
            std::uint32_t* out) {
  HWY_DYNAMIC_DISPATCH(unpackLanes)(packed, width, count, base, out);
}

void compact(std::uint32_t* values, const RowMask& mask) {
  HWY_DYNAMIC_DISPATCH(compactLanes)(values, mask);
}

void addBase(std::span<const std::uint32_t> offsets, std::int64_t base, std::int64_t* out) {
  HWY_DYNAMIC_DISPATCH(addBaseLanes)(offsets, base, out);
}

void unscale(std::span<const std::uint32_t> offsets, double base, double divisor, double* out) {
  HWY_DYNAMIC_DISPATCH(unscaleLanes)(offsets, base, divisor, out);
}

RowMask between(std::span<const std::uint32_t> values, std::uint32_t least, std::uint32_t most) {
  return HWY_DYNAMIC_DISPATCH(idsBetween)(values, least, most);
}

RowMask between(std::span<const std::int64_t> values, std::int64_t least, std::int64_t most) {
  return HWY_DYNAMIC_DISPATCH(longsBetween)(values, least, most);
}

RowMask between(std::span<const double> values, double least, double most) {
  return HWY_DYNAMIC_DISPATCH(doublesBetween)(values, least, most);
}

RowMask inSet(std::span<const std::uint32_t> values, std::span<const std::uint32_t> set) {
  return HWY_DYNAMIC_DISPATCH(idsInSet)(values, set);
}

std::size_t find(std::string_view text, std::string_view part) {
  return HWY_DYNAMIC_DISPATCH(findText)(text, part);
}

VectorSet vectorSet() {
  return HWY_DYNAMIC_DISPATCH(chosenSet)();
}

std::size_t countBits(std::span<const std::uint64_t> words) {
  return HWY_DYNAMIC_DISPATCH(countWordBits)(words);
}

std::int64_t sum(std::span<const std::int64_t> values) {
  return HWY_DYNAMIC_DISPATCH(sumLongs)(values);
}

double sum(std::span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(sumDoubles)(values);
}

std::pair<std::int64_t, std::int64_t> extremes(std::span<const std::int64_t> values) {
  return HWY_DYNAMIC_DISPATCH(longExtremes)(values);
}

std::pair<double, double> extremes(std::span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(doubleExtremes)(values);
}

namespace {

/// Few items do not pay for filling the sorting network, and without vectors Highway's sort aborts.
template <class Key>
bool sortWithVectors(Key* keys, std::size_t count) {
  if (count < 32 || !HWY_DYNAMIC_DISPATCH(hasVectors)()) {
    return false;
  }
  static thread_local const hwy::Sorter kSorter;
  kSorter(keys, count, hwy::SortAscending());
  return true;
}

}  // namespace

void sort(std::span<KeyedItem> items) {
  if (!sortWithVectors(reinterpret_cast<hwy::uint128_t*>(items.data()), items.size())) {
    std::ranges::sort(items, {}, [](const KeyedItem& one) { return std::pair(one.key, one.item); });
  }
}

void sort(std::span<std::uint64_t> numbers) {
  if (!sortWithVectors(numbers.data(), numbers.size())) {
    std::ranges::sort(numbers);
  }
}

}  // namespace henge::kernels
#endif
