#include "segment/format/block_encoder.hpp"

#include <algorithm>
#include <cmath>

#include "segment/format/sections.hpp"
#include "segment/kernels.hpp"

namespace henge::format {
namespace {

using Integers = std::span<const std::int64_t>;

std::uint8_t widthOf(std::int64_t least, std::int64_t most) {
  return std::bit_width(static_cast<std::uint64_t>(most) - static_cast<std::uint64_t>(least));
}

void writePacked(ByteWriter& out, Integers values, std::int64_t base, std::uint8_t width) {
  if (width == 0) {
    return;
  }
  Buffer<std::uint32_t> offsets(values.size());
  std::ranges::transform(values, offsets.begin(), [base](auto value) { return value - base; });
  Buffer<std::uint32_t> words(kernels::packedWords(values.size(), width), 0);
  kernels::pack(offsets, width, words.data());
  out.raw(asBytes<std::uint32_t>(words));
}

void writeRuns(ByteWriter& out, Integers values) {
  Buffer<std::uint16_t> ends;
  for (std::size_t end = 1; end <= values.size(); ++end) {
    if (end == values.size() || values[end] != values[end - 1]) {
      out.fixed(values[end - 1]);
      ends.push_back(static_cast<std::uint16_t>(end));
    }
  }
  out.raw(asBytes<std::uint16_t>(ends));
}

bool hasAtMostRuns(Integers values, std::size_t most) {
  std::size_t runs = 1;
  for (std::size_t at = 1; at < values.size() && runs <= most; ++at) {
    runs += values[at] != values[at - 1] ? 1 : 0;
  }
  return runs <= most;
}

Buffer<std::int64_t> deltasOf(Integers values) {
  Buffer<std::int64_t> deltas(values.size() - 1);
  for (std::size_t at = 0; at < deltas.size(); ++at) {
    deltas[at] = static_cast<std::int64_t>(static_cast<std::uint64_t>(values[at + 1]) - values[at]);
  }
  return deltas;
}

/// Writes the differences between neighbours, unless they need more than `widest` bits.
bool tryWriteDeltas(ByteWriter& out, Integers values, int widest, BlockHeader& header) {
  // The first few rule out most blocks.
  constexpr std::size_t kFirstFew = 64;
  const auto firstDeltas = deltasOf(values.first(std::min(values.size(), kFirstFew)));
  if (std::apply(widthOf, kernels::extremes(firstDeltas)) > widest) {
    return false;
  }
  const auto deltas = deltasOf(values);
  const auto [least, most] = kernels::extremes(deltas);
  if (widthOf(least, most) > widest) {
    return false;
  }
  header.base = values[0];
  header.width = widthOf(least, most);
  out.fixed(least);
  writePacked(out, deltas, least, header.width);
  return true;
}

/// Frame of reference decodes fastest and has random access, so another encoding has to save a good deal.
Encoding writeIntegers(ByteWriter& out, Integers values, BlockHeader& header) {
  const auto [least, most] = kernels::extremes(values);
  header.base = header.least = least;
  header.most = most;
  header.width = widthOf(least, most);
  if (header.width == 0) {
    return Encoding::Constant;
  }
  const bool packs = header.width <= 32;
  constexpr std::size_t kBitsPerRun = 80;
  if (hasAtMostRuns(values, values.size() * (packs ? header.width : 64) / (2 * kBitsPerRun))) {
    writeRuns(out, values);
    return Encoding::RunLength;
  }
  if (tryWriteDeltas(out, values, packs ? header.width * 2 / 3 : 32, header)) {
    return Encoding::Delta;
  }
  if (packs) {
    writePacked(out, values, least, header.width);
    return Encoding::FrameOfReference;
  }
  const auto compressed = compressLz4(asBytes(values));
  // It makes a scan several times slower.
  const bool shrinks = compressed.size() < values.size_bytes() * 2 / 3;
  out.raw(shrinks ? compressed : asBytes(values));
  return shrinks ? Encoding::Lz4 : Encoding::Plain;
}

/// The integer that the reader turns back into exactly `value`, if there is one at this scale.
std::optional<std::int64_t> asDecimal(double value, std::size_t scale, ValueType type) {
  const double scaled = value * kPowersOfTen[scale];
  if (std::isnan(scaled) || std::abs(scaled) >= 0x1p52) {
    return std::nullopt;
  }
  const std::int64_t digits = std::llrint(scaled);
  const double back = static_cast<double>(digits) / kPowersOfTen[scale];
  const bool exact = std::bit_cast<std::int64_t>(type == ValueType::Float ? roundToFloat(back) : back) ==
                     std::bit_cast<std::int64_t>(value);
  return exact ? std::optional(digits) : std::nullopt;
}

/// Fills `integers`, and returns their scale.
std::uint8_t toIntegers(std::span<const double> values, ValueType type, Buffer<std::int64_t>& integers) {
  integers.resize(values.size());
  for (std::size_t scale = 0; scale < kPowersOfTen.size(); ++scale) {
    std::size_t done = 0;
    for (; done < values.size(); ++done) {
      const auto digits = asDecimal(values[done], scale, type);
      if (!digits) {
        break;
      }
      integers[done] = *digits;
    }
    if (done == values.size()) {
      return static_cast<std::uint8_t>(scale);
    }
  }
  std::ranges::transform(values, integers.begin(), [type](double value) -> std::int64_t {
    return type == ValueType::Float ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                                    : std::bit_cast<std::int64_t>(value);
  });
  return kRawBits;
}

void writeDoubles(ByteWriter& out, const Vector& block, BlockHeader& header) {
  Buffer<std::int64_t> integers;
  header.scale = toIntegers(block.doubles, block.type, integers);
  header.encoding = writeIntegers(out, integers, header);
  const bool hasNaN = std::ranges::any_of(block.doubles, [](double value) { return std::isnan(value); });
  const auto [least, most] = std::ranges::minmax(block.doubles);
  header.least = std::bit_cast<std::int64_t>(hasNaN ? std::nan("") : least);
  header.most = std::bit_cast<std::int64_t>(hasNaN ? std::nan("") : most);
}

/// Writes the mask of nulls, and gives each null a neighbour's value so that it costs no bits.
void writeNulls(ByteWriter& out, Vector& block) {
  RowMask mask;
  auto neighbour = std::ranges::find(block.nulls, 0) - block.nulls.begin();
  neighbour %= std::ssize(block.nulls);
  block.withValues([&](auto array) {
    for (std::uint32_t row = 0; row < block.nulls.size(); ++row) {
      mask.set(row, block.nulls[row] != 0);
      neighbour = block.nulls[row] != 0 ? neighbour : row;
      (block.*array)[row] = (block.*array)[neighbour];
    }
  });
  out.fixed(mask);
}

BlockHeader writeBlock(ByteWriter& file, Vector block) {
  BlockHeader header;
  header.count = static_cast<std::uint32_t>(block.valueCount());
  ByteWriter out;
  if (std::ranges::count(block.nulls, 1) > 0) {
    header.hasNulls = 1;
    writeNulls(out, block);
  }
  if (isFloating(block.type)) {
    writeDoubles(out, block, header);
  } else {
    block.longs.insert(block.longs.end(), block.ids.begin(), block.ids.end());
    header.encoding = writeIntegers(out, block.longs, header);
  }
  header.data = appendSection(file, out.bytes());
  return header;
}

}  // namespace

Section writeBlocks(ByteWriter& file, const Vector& values) {
  std::vector<BlockHeader> headers;
  for (std::size_t first = 0; first < values.valueCount(); first += kBlockRows) {
    const auto count = std::min<std::size_t>(kBlockRows, values.valueCount() - first);
    headers.push_back(writeBlock(file, values.isMultiValue() ? values.takeValues(sequence(count, first))
                                                             : values.slice(first, count)));
  }
  return appendSection(file, asBytes<BlockHeader>(headers));
}

}  // namespace henge::format
