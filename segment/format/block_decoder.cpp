#include "segment/format/block_decoder.hpp"

#include <algorithm>

#include "segment/kernels.hpp"

namespace henge::format {
namespace {

/// The selected values of a frame-of-reference block, plus `base`.
Buffer<std::uint32_t> unpackSelected(std::string_view data, const BlockHeader& header,
                                     const Selection& selection, std::uint32_t base) {
  const auto* packed = asArray<std::uint32_t>(data).data();
  // Each bit of width takes four cache lines. Once rows touch half of them, reading all in order is faster.
  if (selection.count() < 2U * header.width) {
    // The next block is likely next, and finding its page takes longer than reading it.
    __builtin_prefetch(data.data() + data.size() + (data.size() / 2));
    Buffer<std::uint32_t> values(selection.count());
    auto* next = values.data();
    selection.mask().forEach(
        [&](auto row) { *next++ = base + kernels::unpackOne(packed, header.width, row); });
    return values;
  }
  Buffer<std::uint32_t> values(kBlockRows);
  kernels::unpack(packed, header.width, header.count, base, values.data());
  if (!selection.isWhole()) {
    kernels::compact(values.data(), selection.mask());
  }
  values.resize(selection.count());
  return values;
}

/// `out` has room for the selected rows.
void expandRuns(std::string_view data, const Selection& selection, std::span<std::int64_t> out) {
  const auto runs = data.size() / (sizeof(std::int64_t) + sizeof(std::uint16_t));
  const auto values = asArray<std::int64_t>(data);
  const auto ends = asArray<std::uint16_t>(data.substr(runs * sizeof(std::int64_t)));
  if (selection.isWhole()) {
    for (std::size_t run = 0, start = 0; run < runs; start = ends[run++]) {
      std::ranges::fill(out.subspan(start, ends[run] - start), values[run]);
    }
    return;
  }
  std::size_t run = 0;
  selection.mask().forEach([&, next = out.begin()](std::uint32_t row) mutable {
    while (ends[run] <= row) {
      ++run;
    }
    *next++ = values[run];
  });
}

void sumDeltas(std::string_view data, const BlockHeader& header, std::span<std::int64_t> out) {
  const auto smallest = loadUnaligned<std::uint64_t>(data.data());
  std::array<std::uint32_t, kBlockRows> deltas{};
  if (header.width > 0) {
    kernels::unpack(asArray<std::uint32_t>(data.substr(sizeof smallest)).data(), header.width,
                    header.count - 1, 0, deltas.data());
  }
  auto value = static_cast<std::uint64_t>(header.base);
  for (std::size_t at = 0; at < out.size(); ++at) {
    out[at] = static_cast<std::int64_t>(value);
    value += smallest + deltas[at];
  }
}

Buffer<std::int64_t> decodeIntegers(const SegmentFile& file, std::string_view data, const BlockHeader& header,
                                    const Selection& selection) {
  Buffer<std::int64_t> values(header.count);
  switch (header.encoding) {
    case Encoding::Constant:
      values.assign(selection.count(), header.base);
      return values;
    case Encoding::FrameOfReference:
      values.resize(selection.count());
      kernels::addBase(unpackSelected(data, header, selection, 0), header.base, values.data());
      return values;
    case Encoding::RunLength:
      values.resize(selection.count());
      expandRuns(data, selection, values);
      return values;
    case Encoding::Delta:
      sumDeltas(data, header, values);
      break;
    case Encoding::Lz4:
      file.decompress(data, {reinterpret_cast<char*>(values.data()), values.size() * sizeof(std::int64_t)});
      break;
    case Encoding::Plain:
      std::ranges::copy(asArray<std::int64_t>(data), values.begin());
      break;
  }
  if (!selection.isWhole()) {
    auto* next = values.data();
    selection.mask().forEach([&](auto row) { *next++ = values[row]; });
    values.resize(selection.count());
  }
  return values;
}

Buffer<double> decodeDoubles(const SegmentFile& file, std::string_view data, const BlockHeader& header,
                             const Selection& selection, ValueType type) {
  Buffer<double> values(selection.count());
  if (header.scale == kRawBits && header.encoding == Encoding::Plain && type == ValueType::Double) {
    const auto stored = asArray<double>(data);
    if (selection.isWhole()) {
      std::ranges::copy(stored, values.begin());
    } else {
      selection.mask().forEach(
          [&, next = values.begin()](std::uint32_t row) mutable { *next++ = stored[row]; });
    }
    return values;
  }
  if (header.scale == kRawBits) {
    std::ranges::transform(decodeIntegers(file, data, header, selection), values.begin(), [type](auto bits) {
      return type == ValueType::Float ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                                      : std::bit_cast<double>(bits);
    });
    return values;
  }
  const double divisor = kPowersOfTen.at(header.scale);
  if (header.encoding == Encoding::FrameOfReference && header.width < 32) {
    kernels::unscale(unpackSelected(data, header, selection, 0), static_cast<double>(header.base), divisor,
                     values.data());
  } else {
    std::ranges::transform(decodeIntegers(file, data, header, selection), values.begin(),
                           [divisor](auto digits) { return static_cast<double>(digits) / divisor; });
  }
  if (type == ValueType::Float) {
    std::ranges::transform(values, values.begin(), roundToFloat);
  }
  return values;
}

}  // namespace

PackedBlocks::PackedBlocks(SegmentFilePtr file, Section headers, ValueType type)
    : file_(std::move(file)),
      headers_(headers),
      type_(type),
      blocksVerified_(headers.size / sizeof(BlockHeader)) {}

Vector PackedBlocks::read(const Selection& selection) const {
  const auto& block = header(selection.block());
  __builtin_prefetch(&block + 3);
  auto data = file_->read(block.data, blocksVerified_[selection.block()]);
  Vector values{.type = type_};
  if (block.hasNulls != 0) {
    const auto nulls = loadUnaligned<RowMask>(data.data());
    data.remove_prefix(sizeof nulls);
    values.nulls.resize(selection.count());
    auto* next = values.nulls.data();
    selection.mask().forEach([&](auto row) { *next++ = nulls.test(row) ? 1 : 0; });
  }
  if (type_ == ValueType::Long) {
    values.longs = decodeIntegers(*file_, data, block, selection);
  } else if (isFloating(type_)) {
    values.doubles = decodeDoubles(*file_, data, block, selection, type_);
  } else if (block.encoding == Encoding::FrameOfReference) {
    values.ids = unpackSelected(data, block, selection, static_cast<std::uint32_t>(block.base));
  } else {
    const auto ids = decodeIntegers(*file_, data, block, selection);
    values.ids.assign(ids.begin(), ids.end());
  }
  return values;
}

std::optional<NarrowLongs> PackedBlocks::readNarrow(const Selection& selection) const {
  const auto& block = header(selection.block());
  if (block.encoding != Encoding::FrameOfReference || block.hasNulls != 0) {
    return std::nullopt;
  }
  const auto data = file_->read(block.data, blocksVerified_[selection.block()]);
  return NarrowLongs{block.base, unpackSelected(data, block, selection, 0)};
}

Vector PackedBlocks::read(Range values) const {
  Vector all{.type = type_};
  for (auto block = values.begin / kBlockRows; block < blocksFor(values.end); ++block) {
    const auto first = block * kBlockRows;
    Selection selection(block, first + header(block).count);
    selection.keep(
        RowMask::of({std::max(values.begin, first) - first, std::min(values.end - first, kBlockRows)}));
    all.append(read(selection));
  }
  return all;
}

}  // namespace henge::format
