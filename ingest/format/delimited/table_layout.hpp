// Works out from its first rows how a delimited file is laid out: where its header is, and what it names.
#pragma once

#include "ingest/format/delimited/row_splitter.hpp"
#include "ingest/format/input_format.hpp"
#include "ingest/format/line_blocks.hpp"

namespace henge {

struct TableLayout {
  Dialect dialect;
  std::vector<std::string> columns{};
  /// A row with fewer cells lacks some. Delimiters at the end of a header add columns that no row needs.
  std::size_t leastCells = 0;
  /// A row with more has a delimiter too many, even if its last cells are empty.
  std::size_t mostCells = SIZE_MAX;
  /// The spec does not say what a comma between digits is.
  bool decimalsAreUnknown = false;
  /// Where a header has the time field. A later row with its name there is a header too.
  std::size_t timeColumn = SIZE_MAX;
};

/// Throws InvalidInput if it is malformed or repeats a name.
TableLayout layoutOfHeader(const DelimitedRow& header, Dialect dialect, const FormatContext& context);

/// `stated` is what the spec says, and has no columns if a header is to give them. Moves `lines` to the first
/// row of data. Throws InvalidInput, naming the file and the option to set, where the layout is in doubt.
TableLayout findLayout(LineBlocks& lines, const TableLayout& stated, std::int64_t linesToSkip,
                       const FormatContext& context);

/// Of Excel's "sep=;" on a first line.
std::optional<std::string> declaredDelimiter(std::string_view line);

}  // namespace henge
