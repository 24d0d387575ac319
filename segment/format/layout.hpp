// The structures in a segment file. docs/segment-format.md describes it as a whole.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "segment/column.hpp"

namespace henge::format {

inline constexpr std::uint32_t kVersion = 1;
inline constexpr std::array<char, 8> kMagic{'H', 'E', 'N', 'G', 'E', 'S', 'E', 'G'};
/// Of every section, so that arrays can be read in place.
inline constexpr std::size_t kAlignment = 8;

/// A stretch of the file.
struct Section {
  std::uint64_t offset = 0;
  std::uint32_t size = 0;
  std::uint32_t checksum = 0;
};
HENGE_FIELDS(Section, offset, size, checksum)

/// How a block's integers are stored.
enum class Encoding : std::uint8_t { Constant, RunLength, FrameOfReference, Delta, Lz4, Plain };

/// As a block's scale: its integers are the bits of floating-point numbers, not decimals.
inline constexpr std::uint8_t kRawBits = 255;
inline constexpr std::array<double, 16> kPowersOfTen{1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                     1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

struct BlockHeader {
  Section data;
  std::int64_t base = 0;
  /// Integers, or the bits of doubles in a floating-point column.
  std::int64_t least = 0;
  std::int64_t most = 0;
  Encoding encoding = Encoding::Constant;
  std::uint8_t width = 0;  ///< Bits per packed value.
  std::uint8_t scale = 0;  ///< Decimal places, in a floating-point column.
  std::uint8_t hasNulls = 0;
  std::uint32_t count = 0;
};
static_assert(sizeof(BlockHeader) == 48);

struct DictionaryPage {
  Section compressed;
  std::uint32_t rawSize = 0;
};
HENGE_FIELDS(DictionaryPage, compressed, rawSize)

struct DictionaryLayout {
  std::uint32_t entries = 0;
  std::uint32_t textBytes = 0;
  std::vector<DictionaryPage> pages{};
};
HENGE_FIELDS(DictionaryLayout, entries, textBytes, pages)

struct BitmapHeader {
  Section bitmap;  ///< Empty if the value has no rows, or too many for a bitmap to pay.
  std::uint64_t rows = 0;
};
static_assert(sizeof(BitmapHeader) == 24);

struct ColumnLayout {
  std::string name;
  ColumnShape shape;
  Section values{};   ///< An array of BlockHeader.
  Section rowEnds{};  ///< Likewise, in a multi-value column.
  DictionaryLayout dictionary{};
  Section bitmaps{};  ///< A BitmapHeader for each id, or empty.
  /// Over all blocks, in a long column.
  std::int64_t least = 0;
  std::int64_t most = 0;
};
HENGE_FIELDS(ColumnLayout, name, shape, values, rowEnds, dictionary, bitmaps, least, most)

struct Footer {
  std::string id;
  std::uint64_t rows = 0;
  std::vector<ColumnLayout> columns{};
  /// What the layers above record of how the rows were made.
  std::string description{};
};
HENGE_FIELDS(Footer, id, rows, columns, description)

/// The last bytes of the file.
struct Trailer {
  Section footer;
  std::uint64_t version = kVersion;
  std::array<char, 8> magic = kMagic;
};
static_assert(sizeof(Trailer) == 32);

}  // namespace henge::format
