// The innermost loops, compiled for several instruction sets and chosen at run time by Highway.
// Inputs hold one block at most, unless said otherwise.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "segment/selection.hpp"

namespace henge::kernels {

/// Packed values are dealt in turn to this many streams of 32-bit words, so one shift unpacks a whole vector.
inline constexpr std::uint32_t kPackedLanes = 16;

constexpr std::size_t packedWords(std::size_t count, std::uint32_t width) {
  return ((((count + kPackedLanes - 1) / kPackedLanes) * width + 31) / 32) * kPackedLanes;
}

/// `out` has packedWords() zeros. Values fit `width` bits, which is 1 to 32.
void pack(std::span<const std::uint32_t> values, std::uint32_t width, std::uint32_t* out);

/// Adds `base` to each value. Writes whole rounds of kPackedLanes.
void unpack(const std::uint32_t* packed, std::uint32_t width, std::uint32_t count, std::uint32_t base,
            std::uint32_t* out);

inline std::uint32_t unpackOne(const std::uint32_t* packed, std::uint32_t width, std::uint32_t index) {
  const auto bit = (index / kPackedLanes) * width;
  const auto* word = packed + (std::size_t{bit / 32} * kPackedLanes) + (index % kPackedLanes);
  // Without a branch: if the value does not go on in the lane's next word, the high bits are masked off.
  const std::uint64_t high = word[static_cast<std::size_t>((bit % 32) + width > 32) * kPackedLanes];
  return static_cast<std::uint32_t>((((high << 32) | *word) >> (bit % 32)) &
                                    ((std::uint64_t{1} << width) - 1));
}

/// Moves the values whose bit is set to the front. `values` has room for a whole block.
void compact(std::uint32_t* values, const RowMask& mask);

/// out = base + offset.
void addBase(std::span<const std::uint32_t> offsets, std::int64_t base, std::int64_t* out);

/// out = (base + offset) / divisor. Offsets are below 2^31.
void unscale(std::span<const std::uint32_t> offsets, double base, double divisor, double* out);

// The values from `least` to `most`, both included.
RowMask between(std::span<const std::uint32_t> values, std::uint32_t least, std::uint32_t most);
RowMask between(std::span<const std::int64_t> values, std::int64_t least, std::int64_t most);
RowMask between(std::span<const double> values, double least, double most);

/// The values whose bit is set in `set`, which has a bit for each and a multiple of kPackedLanes words.
RowMask inSet(std::span<const std::uint32_t> values, std::span<const std::uint32_t> set);

/// As text.find(part), for text of any length. `part` is not empty.
std::size_t find(std::string_view text, std::string_view part);

/// Of any length.
std::size_t countBits(std::span<const std::uint64_t> words);

/// Wraps around, as Java's does.
std::int64_t sum(std::span<const std::int64_t> values);
double sum(std::span<const double> values);

/// The smallest and largest of any number of values, but at least one.
std::pair<std::int64_t, std::int64_t> extremes(std::span<const std::int64_t> values);
/// Both are NaN if any value is.
std::pair<double, double> extremes(std::span<const double> values);

/// A sort key and what it belongs to, which breaks ties. Laid out as a little-endian 128-bit number.
struct alignas(16) KeyedItem {
  std::uint64_t item;
  std::uint64_t key;
};

// Of any length.
void sort(std::span<KeyedItem> items);
void sort(std::span<std::uint64_t> numbers);

}  // namespace henge::kernels
