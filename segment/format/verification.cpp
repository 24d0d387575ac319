#include "segment/format/verification.hpp"

#include <cmath>
#include <set>

#include <roaring/roaring.h>

#include "base/text.hpp"
#include "segment/format/block_decoder.hpp"
#include "segment/format/footer.hpp"
#include "segment/kernels.hpp"
#include "segment/table.hpp"

namespace henge::format {
namespace {

/// No LZ4 block grows by more.
constexpr std::size_t kLargestLz4Ratio = 255;

bool areRunsOf(std::string_view data, std::uint32_t count) {
  constexpr auto kRunBytes = sizeof(std::int64_t) + sizeof(std::uint16_t);
  if (data.empty() || data.size() % kRunBytes != 0) {
    return false;
  }
  const auto ends = asArray<std::uint16_t>(data.substr(data.size() / kRunBytes * sizeof(std::int64_t)));
  return ends.front() > 0 && ends.back() == count &&
         std::ranges::adjacent_find(ends, std::greater_equal()) == ends.end();
}

/// Whether decoding stays within the data.
bool isEncodedAs(std::string_view data, const BlockHeader& header) {
  const auto packedBytes = [&](std::uint32_t count) {
    return kernels::packedWords(count, header.width) * sizeof(std::uint32_t);
  };
  switch (header.encoding) {
    case Encoding::Constant:
      return data.empty();
    case Encoding::RunLength:
      return areRunsOf(data, header.count);
    case Encoding::FrameOfReference:
      return header.width >= 1 && header.width <= 32 && data.size() == packedBytes(header.count);
    case Encoding::Delta:
      return header.width <= 32 && header.count > 1 &&
             data.size() == sizeof(std::int64_t) + packedBytes(header.count - 1);
    case Encoding::Lz4:
      return true;
    case Encoding::Plain:
      return data.size() == header.count * sizeof(std::int64_t);
  }
  return false;
}

bool hasStatedBounds(const Vector& values, const BlockHeader& header) {
  if (isFloating(values.type)) {
    const auto [least, most] = kernels::extremes(values.doubles);
    const auto statedLeast = std::bit_cast<double>(header.least);
    return std::isnan(least) ? std::isnan(statedLeast)
                             : least == statedLeast && most == std::bit_cast<double>(header.most);
  }
  // Narrow reads take `base` for the least value.
  return values.type != ValueType::Long ||
         (kernels::extremes(values.longs) == std::pair(header.least, header.most) &&
          (header.encoding != Encoding::FrameOfReference || header.base == header.least));
}

/// Enough of the rows that hold an id to tell whether a bitmap has the same.
struct RowTally {
  std::uint64_t count = 0;
  std::uint64_t sum = 0;
  /// Just past the last.
  std::uint64_t end = 0;

  /// False, with nothing changed, unless the row is later than all before.
  bool add(std::uint32_t row) {
    if (row < end) {
      return false;
    }
    ++count;
    sum += row;
    end = std::uint64_t{row} + 1;
    return true;
  }

  friend bool operator==(const RowTally&, const RowTally&) = default;
};

/// Roaring checks only a bitmap's length, and trusts the counts in it.
bool isBitmapOf(std::string_view bytes, const RowTally& rows) {
  const std::unique_ptr<roaring_bitmap_t, decltype(&roaring_bitmap_free)> bitmap(
      roaring_bitmap_portable_deserialize_safe(bytes.data(), bytes.size()), roaring_bitmap_free);
  const auto add = [](std::uint32_t row, void* tally) { return static_cast<RowTally*>(tally)->add(row); };
  RowTally found;
  return bitmap && roaring_bitmap_get_cardinality(bitmap.get()) == rows.count &&
         roaring_iterate(bitmap.get(), add, &found) && found == rows;
}

class Verifier {
 public:
  Verifier(const Blob& bytes, std::string_view origin)
      : file_(std::make_shared<const SegmentFile>(bytes, std::string(origin))), unreadBytes_(bytes.size()) {}

  void verify(const Footer& footer) {
    if (footer.rows == 0 || footer.rows > UINT32_MAX - kBlockRows) {
      file_->failDamaged(fmt::format("it claims {} rows", footer.rows));
    }
    rows_ = static_cast<std::uint32_t>(footer.rows);
    std::set<std::string_view> names;
    for (const auto& column : footer.columns) {
      column_ = &column;
      require(names.insert(column.name).second, "comes twice");
      verifyColumn();
    }
    if (!names.contains(kTimeColumn)) {
      file_->failDamaged("it has no column of times");
    }
  }

 private:
  void require(bool holds, std::string_view problem) const {
    if (!holds) {
      file_->failDamaged(fmt::format("column [{}] {}", excerpt(column_->name), problem));
    }
  }

  /// Sections that share their bytes could make a small file take hours.
  std::string_view read(const Section& section) {
    require(section.offset % kAlignment == 0 && section.size <= unreadBytes_, "has a misplaced section");
    unreadBytes_ -= section.size;
    return file_->read(section);
  }

  void verifyColumn() {
    const auto type = column_->shape.type;
    const bool multiValue = column_->shape.multiValue;
    require(type <= ValueType::Json, "is of an unknown type");
    require(type == ValueType::String || (!multiValue && column_->bitmaps.size == 0),
            "has lists or bitmaps, which only text may have");
    require(multiValue || column_->rowEnds.size == 0, "has row ends without lists");
    require(column_->name != kTimeColumn || type == ValueType::Long, "does not hold times");
    if (isNumeric(type)) {
      verifyNumbers();
    } else {
      verifyDictionary();
      verifyIds();
    }
  }

  /// Calls visit(values) for each block, once it is safe to decode.
  template <class Visit>
  void forEachBlock(const Section& section, ValueType type, std::uint32_t count, Visit visit) {
    const auto headers = asArray<BlockHeader>(read(section));
    require(section.size == blocksFor(count) * sizeof(BlockHeader), "has the wrong number of blocks");
    const PackedBlocks blocks(file_, section, type);
    for (std::uint32_t block = 0; block < headers.size(); ++block) {
      const auto& header = headers[block];
      const Selection all(block, count);
      const auto data = read(header.data);
      const auto maskBytes = header.hasNulls == 0 ? 0 : sizeof(RowMask);
      require(maskBytes == 0 || (isNumeric(type) && column_->shape.nullable), "has nulls that it denies");
      require(header.count == all.count() && data.size() >= maskBytes &&
                  isEncodedAs(data.substr(maskBytes), header) &&
                  (header.scale < kPowersOfTen.size() || header.scale == kRawBits),
              "has a block that does not fit its header");
      const auto values = blocks.read(all);
      require(hasStatedBounds(values, header), "has a block with other bounds than it states");
      visit(values);
    }
  }

  void verifyNumbers() {
    require(column_->dictionary.entries == 0, "has a dictionary of numbers");
    const bool isTime = column_->name == kTimeColumn;
    Bounds<std::int64_t> bounds{INT64_MAX, INT64_MIN};
    forEachBlock(column_->values, column_->shape.type, rows_, [&](const Vector& values) {
      if (values.type == ValueType::Long) {
        const auto [least, most] = kernels::extremes(values.longs);
        require(!isTime || values.nulls.empty(), "has nulls");
        require(!isTime || (least >= bounds.most && std::ranges::is_sorted(values.longs)), "is not sorted");
        bounds = {std::min(bounds.least, least), std::max(bounds.most, most)};
      }
    });
    // A column's bounds may count what stood in the place of a null.
    const bool isBounded = column_->shape.nullable && !isTime
                               ? column_->least <= bounds.least && bounds.most <= column_->most
                               : column_->least == bounds.least && bounds.most == column_->most;
    require(isFloating(column_->shape.type) || isBounded, "has other bounds than it states");
    require(!isTime ||
                (kEternity.contains(fromMillis(bounds.least)) && kEternity.contains(fromMillis(bounds.most))),
            "has a time that no calendar holds");
  }

  /// Holds one value at a time, since shared prefixes let a small file stand for gigabytes.
  void verifyDictionary() {
    const auto& layout = column_->dictionary;
    std::uint64_t entries = 1;
    std::uint64_t textBytes = 0;
    std::string value;
    Buffer<char> raw;
    for (const auto& page : layout.pages) {
      const auto compressed = read(page.compressed);
      require(page.rawSize <= std::min<std::size_t>(INT32_MAX, compressed.size() * kLargestLz4Ratio),
              "has a dictionary page of an impossible size");
      raw.resize(page.rawSize);
      file_->decompress(compressed, raw);
      for (ByteReader in({raw.data(), raw.size()}); in.remaining() > 0; ++entries) {
        const auto shared = in.varint();
        const auto rest = in.sized();
        require(shared <= value.size() && (entries == 1 || rest > std::string_view(value).substr(shared)),
                "has a dictionary that is not sorted");
        value.resize(shared);
        textBytes += value.append(rest).size();
      }
    }
    require(entries == layout.entries && textBytes == layout.textBytes,
            "has a dictionary of another size than it states");
  }

  /// Returns the number of values.
  std::uint32_t verifyRowEnds() {
    std::uint32_t last = 0;
    forEachBlock(column_->rowEnds, ValueType::String, rows_, [&](const Vector& ends) {
      for (const auto end : ends.ids) {
        require(std::exchange(last, end) < end && end <= UINT32_MAX - kBlockRows,
                "has a row without a value");
      }
    });
    return last;
  }

  void verifyIds() {
    const auto& shape = column_->shape;
    const auto entries = column_->dictionary.entries;
    const auto count = shape.multiValue ? verifyRowEnds() : rows_;
    const auto bitmaps = asArray<BitmapHeader>(column_->bitmaps.size == 0 ? "" : read(column_->bitmaps));
    require(column_->bitmaps.size == 0 || column_->bitmaps.size == entries * sizeof(BitmapHeader),
            "has the wrong number of bitmaps");
    std::vector<RowTally> tallies(bitmaps.size());
    std::vector<bool> isUsed(entries);
    const PackedBlocks rowEnds(file_, column_->rowEnds, ValueType::String);
    Buffer<std::uint32_t> ends;
    std::uint32_t row = 0;
    std::uint32_t values = 0;
    forEachBlock(column_->values, shape.type, count, [&](const Vector& block) {
      for (const auto id : block.ids) {
        require(id < entries && (id != kNullId || shape.nullable), "has a value that its dictionary lacks");
        isUsed[id] = true;
        if (!tallies.empty()) {
          tallies[id].add(row);
        }
        if (shape.multiValue && row % kBlockRows == 0 && (ends.empty() || ends.back() == values)) {
          ends = rowEnds.read(Selection(row / kBlockRows, rows_)).ids;
        }
        ++values;
        row += !shape.multiValue || values == ends[row % kBlockRows] ? 1 : 0;
      }
    });
    require(std::find(isUsed.begin() + 1, isUsed.end(), false) == isUsed.end(), "has an unused value");
    for (std::size_t id = 0; id < bitmaps.size(); ++id) {
      const auto& [section, rows] = bitmaps[id];
      require(rows == tallies[id].count && (section.size == 0 || isBitmapOf(read(section), tallies[id])),
              "has a bitmap of other rows than hold its value");
    }
  }

  SegmentFilePtr file_;
  std::size_t unreadBytes_;
  std::uint32_t rows_ = 0;
  const ColumnLayout* column_ = nullptr;
};

}  // namespace

Footer verifySegment(const Blob& bytes, std::string_view origin) {
  auto footer = readFooter(bytes, origin);
  Verifier(bytes, origin).verify(footer);
  return footer;
}

}  // namespace henge::format
