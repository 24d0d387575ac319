#include "segment/format/bitmaps.hpp"

#include <algorithm>
#include <numeric>

#include <roaring/roaring.h>

namespace henge::format {
namespace {

constexpr std::uint32_t kMostIndexedValues = 10'000;
/// A value in more than one row of this many is found sooner by comparing packed ids.
constexpr std::size_t kRarity = 64;

using RoaringPtr = std::unique_ptr<roaring_bitmap_t, decltype(&roaring_bitmap_free)>;

Section writeBitmap(ByteWriter& file, std::span<const std::uint32_t> rows) {
  const RoaringPtr bitmap(roaring_bitmap_of_ptr(rows.size(), rows.data()), roaring_bitmap_free);
  roaring_bitmap_run_optimize(bitmap.get());
  std::string bytes(roaring_bitmap_portable_size_in_bytes(bitmap.get()), '\0');
  roaring_bitmap_portable_serialize(bitmap.get(), bytes.data());
  return appendSection(file, bytes);
}

class StoredBitmaps final : public BitmapIndex {
 public:
  StoredBitmaps(SegmentFilePtr file, Section headers) : file_(std::move(file)), headers_(headers) {}

  [[nodiscard]] std::optional<std::uint32_t> rowCount(std::uint32_t id) const override {
    const auto& entry = header(id);
    return entry.rows > 0 && entry.bitmap.size == 0 ? std::nullopt : std::optional<std::uint32_t>(entry.rows);
  }

  void markRows(std::uint32_t id, std::span<RowMask> blocks) const override {
    if (header(id).rows == 0) {
      return;
    }
    const auto bytes = file_->read(header(id).bitmap);
    const RoaringPtr bitmap(roaring_bitmap_portable_deserialize_safe(bytes.data(), bytes.size()),
                            roaring_bitmap_free);
    if (!bitmap) {
      file_->failDamaged("a bitmap cannot be read");
    }
    Buffer<std::uint32_t> rows(roaring_bitmap_get_cardinality(bitmap.get()));
    roaring_bitmap_to_uint32_array(bitmap.get(), rows.data());
    for (const auto row : rows) {
      blocks[row / kBlockRows].set(row % kBlockRows);
    }
  }

 private:
  [[nodiscard]] const BitmapHeader& header(std::uint32_t id) const {
    return asArray<BitmapHeader>(file_->read(headers_, verified_))[id];
  }

  SegmentFilePtr file_;
  Section headers_;
  mutable VerifiedMark verified_ = 0;
};

}  // namespace

Section writeBitmaps(ByteWriter& file, const Vector& values, std::uint32_t dictionarySize) {
  if (dictionarySize > kMostIndexedValues || values.rows() <= kBlockRows) {
    return {};
  }
  // A counting sort of the rows by id.
  std::vector<std::uint32_t> starts(dictionarySize + 1);
  for (const auto id : values.ids) {
    ++starts[id + 1];
  }
  const auto isRare = [&](std::size_t rows) { return rows > 0 && rows * kRarity <= values.rows(); };
  const bool hasRareValue = std::ranges::any_of(starts, isRare);
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  auto next = starts;
  Buffer<std::uint32_t> rowsById(values.ids.size());
  if (values.isMultiValue()) {
    for (std::uint32_t value = 0, row = 0; value < values.ids.size(); ++value) {
      row += value == values.rowEnds[row] ? 1 : 0;
      rowsById[next[values.ids[value]]++] = row;
    }
  } else if (hasRareValue) {
    for (std::uint32_t row = 0; const auto id : values.ids) {
      rowsById[next[id]++] = row++;
    }
  }

  std::vector<BitmapHeader> headers(dictionarySize);
  for (std::uint32_t id = 0; id < dictionarySize; ++id) {
    auto rows = std::span(rowsById).subspan(starts[id], starts[id + 1] - starts[id]);
    if (values.isMultiValue()) {  // a row may hold a value twice
      rows = {rows.begin(), std::ranges::unique(rows).begin()};
    }
    headers[id].rows = rows.size();
    if (isRare(rows.size())) {
      headers[id].bitmap = writeBitmap(file, rows);
    }
  }
  return appendSection(file, asBytes<BitmapHeader>(headers));
}

std::unique_ptr<BitmapIndex> openBitmaps(SegmentFilePtr file, Section headers) {
  return headers.size == 0 ? nullptr : std::make_unique<StoredBitmaps>(std::move(file), headers);
}

}  // namespace henge::format
