// Writes segments in memory and opens them again.
#pragma once

#include <random>
#include <string>
#include <vector>

#include "base/codec.hpp"
#include "segment/format/sections.hpp"
#include "segment/segment_reader.hpp"
#include "segment/segment_writer.hpp"
#include "tests/support/columns.hpp"

namespace henge::test {

inline std::string segmentBytesOf(const Table& table,
                                  SegmentWriter::Bitmaps bitmaps = SegmentWriter::Bitmaps::Build) {
  SegmentWriter writer("sample", table.rows, bitmaps);
  for (const auto& [name, column] : table.columns) {
    writer.add(name, *column);
  }
  return writer.finish();
}

/// A segment whose one column is a copy of the given one.
struct StoredCopy {
  explicit StoredCopy(const ColumnPtr& original,
                      SegmentWriter::Bitmaps bitmaps = SegmentWriter::Bitmaps::Build)
      : bytes(segmentBytesOf({original->rows(), {{"x", original}}}, bitmaps)),
        column(openSegment(bytes, "memory", memory).table.find("x")) {}

  [[nodiscard]] format::BlockHeader firstBlock() const {
    const format::SegmentFile file(bytes, "memory");
    const auto trailer = loadUnaligned<format::Trailer>(bytes.bytes().end() - sizeof(format::Trailer));
    const auto footer = codec::decode<format::Footer>(file.read(trailer.footer));
    return format::asArray<format::BlockHeader>(file.read(footer.columns.at(0).values))[0];
  }

  MemoryBudget memory{kGiB};
  Blob bytes;
  ColumnPtr column;
};

/// Gives the value of a row, given its number and 63 random bits.
using ValueMaker = Value (*)(std::int64_t row, std::int64_t random);

inline std::vector<Value> makeValues(std::size_t rows, ValueMaker make) {
  std::mt19937_64 random(rows);
  std::vector<Value> values;
  values.reserve(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    values.push_back(make(static_cast<std::int64_t>(row), static_cast<std::int64_t>(random() >> 1)));
  }
  return values;
}

}  // namespace henge::test
