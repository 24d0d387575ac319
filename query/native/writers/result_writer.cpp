#include "query/native/writers/result_writer.hpp"

#include "base/iso_time.hpp"
#include "query/native/writers/row_size.hpp"

namespace henge::native {
namespace {

constexpr std::size_t kPartBytes = 4 * kMiB;

/// Of names and texts, which alone can be long.
std::vector<std::size_t> textBytesOfRows(const Table& table) {
  std::size_t nameBytes = 0;
  for (const auto& column : table.columns) {
    nameBytes += column.name.size();
  }
  std::vector<std::size_t> bytes(table.rows, nameBytes);
  for (const auto& [name, column] : table.columns) {
    const auto dictionary = column->dictionary();
    const auto values = dictionary ? column->readAll() : Vector();
    for (std::size_t row = 0; dictionary && row < table.rows; ++row) {
      for (auto at = values.rowStart(row); at < values.rowStart(row + 1); ++at) {
        bytes[row] += (*dictionary)[values.ids[at]].size();
      }
    }
  }
  return bytes;
}

}  // namespace

void ResultWriter::add(Chunk chunk) {
  chunk_ = std::move(chunk);
  tablesWritten_ = 0;
}

void ResultWriter::writeSomeRows() {
  auto& rows = chunk_.rows[tablesWritten_];
  if (rowsWritten_ == 0) {
    rows.table = shownColumns(std::move(rows.table));
    rowBytes_ = textBytesOfRows(rows.table);
  }
  Buffer<std::uint32_t> picked;
  for (std::size_t bytes = 0; rowsWritten_ < rows.table.rows && bytes < kPartBytes; ++rowsWritten_) {
    checkRowBytes(rowBytes_[rowsWritten_]);
    bytes += rowBytes_[rowsWritten_];
    picked.push_back(rowsWritten_);
  }
  writeRows(picked.size() == rows.table.rows ? rows : Rows{rows.table.take(picked), rows.origin},
            chunk_.extent);
  if (rowsWritten_ == rows.table.rows) {
    rows = {};
    rowsWritten_ = 0;
    ++tablesWritten_;
  }
}

std::string ResultWriter::write() {
  while (hasRowsLeft() && out_.size() < kPartBytes) {
    writeSomeRows();
  }
  if (hasRowsLeft() || !chunk_.last) {
    return out_.take();
  }
  finish();
  return out_.verbatim(isArray_ ? "]\n" : "\n").take();
}

JsonWriter& ResultWriter::writeTime(std::int64_t millis, const TimeZone& zone) {
  if (writesMillis_) {
    return out_.integer(millis);
  }
  if (millis != formattedMillis_) {
    formattedMillis_ = millis;
    formatted_ = formatTime(fromMillis(millis), zone);
  }
  return out_.text(formatted_);
}

}  // namespace henge::native
