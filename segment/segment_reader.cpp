#include "segment/segment_reader.hpp"

#include <cmath>

#include "segment/format/bitmaps.hpp"
#include "segment/format/block_decoder.hpp"
#include "segment/format/dictionary_pages.hpp"
#include "segment/format/footer.hpp"

namespace henge {
namespace {

class StoredColumn final : public Column {
 public:
  StoredColumn(const format::SegmentFilePtr& file, format::ColumnLayout layout, std::size_t rows,
               MemoryBudget& memory)
      : Column(layout.shape, rows),
        file_(file),
        layout_(std::move(layout)),
        values_(file, layout_.values, type()),
        rowEnds_(file, layout_.rowEnds, ValueType::String),
        index_(format::openBitmaps(file, layout_.bitmaps)),
        dictionary_(memory) {}

  [[nodiscard]] Vector read(const Selection& selection) const override {
    return shape().multiValue ? readLists(selection) : values_.read(selection);
  }

  [[nodiscard]] std::optional<NarrowLongs> readNarrow(const Selection& selection) const override {
    return type() == ValueType::Long && !shape().multiValue ? values_.readNarrow(selection) : std::nullopt;
  }

  [[nodiscard]] DictionarySize dictionarySize() const override {
    const auto& stored = layout_.dictionary;
    return {stored.entries, stored.textBytes + (sizeof(std::uint32_t) * stored.entries)};
  }

  [[nodiscard]] DictionaryPtr dictionary() const override {
    if (isNumeric(type())) {
      return nullptr;
    }
    if (auto cached = dictionary_.get<Dictionary>()) {
      return cached;
    }
    const std::scoped_lock lock(decoding_);
    auto decoded = inUse_.lock();
    if (!decoded) {
      inUse_ = decoded = std::make_shared<Dictionary>(
          std::make_shared<const Dictionary::Storage>(format::readDictionary(*file_, layout_.dictionary)),
          true);
    }
    dictionary_.put(decoded, decoded->heapBytes());
    return decoded;
  }

  [[nodiscard]] std::optional<Bounds<std::int64_t>> longBounds() const override {
    return type() == ValueType::Long ? std::optional(Bounds{layout_.least, layout_.most}) : std::nullopt;
  }

  [[nodiscard]] std::optional<Bounds<std::int64_t>> longBoundsOf(std::uint32_t block) const override {
    if (type() != ValueType::Long) {
      return std::nullopt;
    }
    const auto& header = values_.header(block);
    return Bounds{header.least, header.most};
  }

  [[nodiscard]] std::optional<Bounds<double>> doubleBoundsOf(std::uint32_t block) const override {
    if (!isFloating(type())) {
      return std::nullopt;
    }
    const auto& header = values_.header(block);
    const Bounds bounds{std::bit_cast<double>(header.least), std::bit_cast<double>(header.most)};
    return std::isnan(bounds.least) ? std::nullopt : std::optional(bounds);
  }

  [[nodiscard]] const BitmapIndex* index() const override { return index_.get(); }

 private:
  [[nodiscard]] Vector readLists(const Selection& selection) const {
    const auto first = selection.firstRow();
    const auto start = first == 0 ? 0 : rowEnds_.read(Range{first - 1, first}).ids[0];
    auto ends = rowEnds_.read(selection.whole()).ids;
    auto lists = values_.read(Range{start, ends.back()});
    for (auto& end : ends) {
      end -= start;
    }
    lists.rowEnds = std::move(ends);
    if (selection.isWhole()) {
      return lists;
    }
    Buffer<std::uint32_t> selected;
    selection.mask().forEach([&](std::uint32_t row) { selected.push_back(row); });
    return lists.take(selected);
  }

  format::SegmentFilePtr file_;
  format::ColumnLayout layout_;
  format::PackedBlocks values_;
  format::PackedBlocks rowEnds_;
  std::unique_ptr<BitmapIndex> index_;
  mutable CacheSlot dictionary_;
  /// Readers share one copy of a dictionary that the cache has no room for.
  mutable std::weak_ptr<Dictionary> inUse_;
  mutable std::mutex decoding_;
};

}  // namespace

Segment openSegment(const Blob& bytes, std::string_view origin, MemoryBudget& memory) {
  const auto footer = format::readFooter(bytes, origin);
  const auto file = std::make_shared<const format::SegmentFile>(bytes, footer.id);
  Segment segment{footer.id, {footer.rows}, footer.description};
  for (const auto& layout : footer.columns) {
    segment.table.columns.push_back(
        {layout.name, std::make_shared<const StoredColumn>(file, layout, footer.rows, memory)});
  }
  return segment;
}

}  // namespace henge
