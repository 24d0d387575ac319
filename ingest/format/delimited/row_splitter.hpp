// Splits delimited text into rows and cells, with no allocation for either. Not thread-safe.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace henge {

class MarkFinder;

struct Dialect {
  enum class Quotes : std::uint8_t {
    Strict,   ///< CSV: a cell that starts with a quote must end with one.
    Lenient,  ///< TSV: a quote is text, unless it and another enclose a whole cell.
    None,
  };

  std::string delimiter = ",";
  Quotes quotes = Quotes::Strict;
  /// Spaces around a cell are not part of it.
  bool isPadded = false;
};

struct DelimitedRow {
  /// Without its line end.
  std::string_view text;
  /// With its line end.
  std::size_t length = 0;
  /// How many it spans.
  std::int64_t lines = 1;
  /// Without their quotes. An empty cell that had none has no data().
  std::vector<std::string_view> cells;
  /// The places of the cells that had quotes.
  std::vector<std::size_t> quoted;
  /// A cell starts with a quote that no other closes, and so was taken as it stands.
  bool hasStrayQuote = false;
  /// Its stray quote is closed on a later line, but each line looks like a row of its own.
  bool mayJoinLines = false;
  /// The search for a closing quote came to the end of the text, so more text could change this row.
  bool mayGoOn = false;
  /// It has more cells than kMaxEventValues, and its whole text stands in for them.
  bool isTooWide = false;

  /// The number of cells up to the last one that is not blank.
  [[nodiscard]] std::size_t usedCells() const;
};

class RowSplitter {
 public:
  explicit RowSplitter(Dialect dialect);

  /// The first row of `text`. It lives until the next call.
  const DelimitedRow& split(std::string_view text);

  /// The length of the rows that are sure to be whole, however `text` goes on.
  std::size_t wholeRowsLength(std::string_view text);

 private:
  void addCell(const char* start, std::size_t length);
  void makeRoomForCell();

  /// Adds the cells from `at` on that have no quote and end at a delimiter, and gives where the next one
  /// starts.
  std::size_t addBareCells(std::string_view text, std::size_t at, MarkFinder& marks);

  // Each adds the cell that starts at `at` and gives its end.
  std::size_t addPlainCell(std::string_view text, std::size_t at, MarkFinder& marks);
  /// Adds none and gives npos if the quote is a stray one.
  std::size_t addQuotedCell(std::string_view text, std::size_t at, MarkFinder& marks);
  /// The same, for a cell that may hold quotes, delimiters and line ends.
  std::size_t addIntricateCell(std::string_view text, std::size_t at);

  /// The place of the quote that ends the cell, if no other mark lies between it and `opening`; else npos.
  [[nodiscard]] std::size_t nearClosingQuote(std::string_view text, std::size_t opening,
                                             MarkFinder& marks) const;
  [[nodiscard]] bool endsCell(std::string_view text, std::size_t at) const;
  [[nodiscard]] std::size_t skipSpaces(std::string_view text, std::size_t at) const;
  /// Whether the lines from one quote to another mostly have as many delimiters as the first.
  [[nodiscard]] bool looksLikeRows(std::string_view text, std::size_t opening, std::size_t closing) const;
  void undoubleQuotes();

  Dialect dialect_;
  /// Files with tabs or bars are often written with no regard to quotes.
  bool distrustsQuotes_;
  DelimitedRow row_;
  /// The row's cells that hold doubled quotes, and their text without.
  std::vector<std::size_t> escaped_;
  std::string unescaped_;
};

}  // namespace henge
