// Reads the rows of delimited text into an EventSink. Not thread-safe.
#pragma once

#include <bitset>

#include "ingest/format/cell_writer.hpp"
#include "ingest/format/delimited/table_layout.hpp"

namespace henge {

class DelimitedEvents {
 public:
  /// The layout and the rule must outlive this.
  DelimitedEvents(EventSink& sink, const TableLayout& layout, const CellRule& rule, FormatUse use);

  /// In a file `place` moves on with each line, and a sign that all of the file is misread throws
  /// InvalidInput.
  void read(std::string_view text, EventPlace place);

 private:
  void readRow(const DelimitedRow& row, const EventPlace& place);
  void writeRow(const DelimitedRow& row, const EventPlace& place);
  [[nodiscard]] bool isName(std::string_view cell) const;
  [[nodiscard]] bool holdsOnlyNames(std::span<const std::string_view> cells) const;
  /// Fails a file, and rejects the row of a message.
  void refuse(const DelimitedRow& row, const EventPlace& place, std::string problem);

  EventSink& sink_;
  const TableLayout& layout_;
  FormatUse use_;
  RowSplitter splitter_;
  RowSplitter splitterWithoutQuotes_;
  CellWriter writer_;
  /// Of the columns' names, in lower case. They tell most cells from a name at once.
  std::bitset<256> initials_;
};

}  // namespace henge
