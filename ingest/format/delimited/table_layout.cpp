#include "ingest/format/delimited/table_layout.hpp"

#include <algorithm>

#include "ingest/format/cell_writer.hpp"
#include "ingest/format/delimited/column_names.hpp"
#include "ingest/format/delimited/head_reading.hpp"
#include "ingest/format/event_size.hpp"

namespace henge {
namespace {

constexpr std::size_t kHeadBytes = 256 * kKiB;
constexpr std::size_t kHeadRows = 100;

bool startsAsJson(std::string_view text) {
  text = trim(text);
  text = text.starts_with('[') ? trim(text.substr(1)) : text;
  return text.starts_with('{') && trim(text.substr(1)).starts_with('"');
}

std::string quotedDelimiter(std::string_view delimiter) {
  return delimiter == "\t" ? R"("\t")" : fmt::format(R"("{}")", excerpt(delimiter));
}

/// As people type it: "time, page, size".
bool hasSpacesAfterDelimiters(std::string_view text, const Dialect& dialect) {
  RowSplitter splitter({dialect.delimiter, dialect.quotes, true});
  auto row = splitter.split(text).text;
  row = row.substr(0, row.find_last_not_of(dialect.delimiter + ' ') + 1);
  bool isPadded = false;
  bool isQuoted = false;
  for (auto rest = row; !rest.empty(); rest.remove_prefix(1)) {
    isQuoted = isQuoted != (rest[0] == '"');
    if (!isQuoted && rest.starts_with(dialect.delimiter)) {
      // Many readers see an opening quote only right after the delimiter, so it may go without a space.
      const auto after = rest.substr(dialect.delimiter.size());
      if (!after.starts_with(' ') && !after.starts_with('"')) {
        return false;
      }
      isPadded = isPadded || after.starts_with(' ');
    }
  }
  return isPadded;
}

class LayoutSearch {
 public:
  LayoutSearch(LineBlocks& lines, const TableLayout& stated, const FormatContext& context)
      : lines_(lines), stated_(stated), context_(context) {}

  TableLayout run(std::int64_t linesToSkip) {
    const auto declared = declaredDelimiter(firstLine(lines_.peek(kHeadBytes)));
    skipLines(std::max<std::int64_t>(linesToSkip, declared ? 1 : 0));
    refuseJson();
    const auto reading = declared ? readHead(*declared) : chooseReading();
    if (linesToSkip > 0) {
      checkSkipped(reading);
    }
    if (reading.rows.empty()) {
      return stated_;
    }
    const auto header = reading.findHeader();
    auto layout = stated_.columns.empty() ? readHeader(reading, header.value_or(0)) : stated_;
    layout.dialect.delimiter = reading.dialect.delimiter;
    if (!stated_.columns.empty()) {
      const auto telling =
          std::span(reading.rows).subspan(header.value_or(0), header ? 1 : std::dynamic_extent);
      layout.dialect.isPadded = std::ranges::all_of(telling, [&](const HeadRow& row) {
        return hasSpacesAfterDelimiters(head_.substr(row.start), layout.dialect);
      });
    }
    layout.decimalsAreUnknown = stated_.decimalsAreUnknown;
    const auto firstRow = header || stated_.columns.empty() ? header.value_or(0) + 1 : 0;
    layout.mostCells = std::max(layout.columns.size(), reading.usual<std::less<>>(&HeadRow::cells, firstRow));
    lines_.skip(firstRow == 0 ? 0 : reading.rows[firstRow - 1].end);
    return layout;
  }

 private:
  /// Drops that many lines and the blank ones after them, and leaves `head_` at what follows.
  void skipLines(std::int64_t count) {
    while (true) {
      head_ = lines_.peek(kHeadBytes);
      auto rest = head_;
      while (!rest.empty() && (count > 0 || trim(firstLine(rest)).empty())) {
        if (const auto line = takeLine(rest); !trim(line).empty() && skipped_.size() < kHeadRows) {
          skipped_.push_back(excerpt(line, kHeadBytes / 4));
        }
        --count;
      }
      if (rest.size() == head_.size()) {
        return;
      }
      lines_.skip(head_.size() - rest.size());
    }
  }

  [[nodiscard]] bool namesAField(const DelimitedRow& row) const {
    const auto isInRow = [&](const std::string& name) {
      return !name.empty() &&
             std::ranges::any_of(row.cells, [&](auto cell) { return isColumnName(cell, name); });
    };
    return context_.fields.empty() || std::ranges::any_of(context_.fields, isInRow);
  }

  /// What is skipped must not contradict `columns`, nor be all of a file that is no table.
  void checkSkipped(const HeadReading& reading) const {
    RowSplitter splitter(reading.dialect);
    bool isTable = !reading.rows.empty() || skipped_.empty();
    for (const auto& line : skipped_) {
      const auto& row = splitter.split(line);
      if (isReorderedHeader(std::span(row.cells).first(row.usedCells()), stated_.columns)) {
        fail(ErrorKind::InvalidInput,
             "skipHeaderRows drops [{}] from [{}], a header with the columns in another order. List the "
             "columns in that order, or set findColumnsFromHeader",
             excerpt(line), lines_.name());
      }
      isTable =
          isTable || namesAField(row) || (row.cells.size() > 1 && row.usedCells() == stated_.columns.size());
    }
    if (!isTable) {
      fail(ErrorKind::InvalidInput,
           "[{}] has no header of this table, and no rows after those that skipHeaderRows drops. It begins: "
           "{}",
           lines_.name(), excerpt(skipped_[0]));
    }
  }

  /// JSON may rightly be the only column, or the first of several between tabs.
  void refuseJson() const {
    const auto& delimiter = stated_.dialect.delimiter;
    const bool mayBeCell = !stated_.columns.empty() &&
                           (stated_.columns.size() == 1 ||
                            (delimiter != "," && firstLine(head_).find(delimiter) != std::string_view::npos));
    if (!mayBeCell && startsAsJson(head_)) {
      fail(ErrorKind::InvalidInput, "[{}] holds JSON; set the inputFormat's type to json", lines_.name());
    }
  }

  [[nodiscard]] bool isHeader(const DelimitedRow& row) const {
    if (stated_.columns.empty()) {
      const auto time = bareName(context_.timeField);
      return !time.empty() &&
             std::ranges::any_of(row.cells, [&](auto cell) { return bareName(cell) == time; });
    }
    const auto cells = std::span(row.cells).first(row.usedCells());
    return std::ranges::equal(cells, stated_.columns, isColumnName) &&
           (cells.size() > 1 || stated_.columns[0] == context_.timeField);
  }

  [[nodiscard]] HeadReading readHead(const std::string& delimiter) const {
    HeadReading reading{{delimiter, stated_.dialect.quotes, true}};
    RowSplitter splitter(reading.dialect);
    for (std::size_t at = 0; at < head_.size() && reading.rows.size() < kHeadRows;) {
      const auto& row = splitter.split(head_.substr(at));
      const auto filled = std::ranges::count_if(row.cells, [](auto cell) { return !trim(cell).empty(); });
      if (filled > 0) {
        reading.rows.push_back({at, at + row.length, row.cells.size(), row.usedCells(),
                                static_cast<std::size_t>(filled), isHeader(row)});
      }
      at += row.length;
    }
    return reading;
  }

  /// Whether the spec's names bear out this way to split the file.
  [[nodiscard]] bool fits(const HeadReading& reading) const {
    const auto wanted = stated_.columns.size();
    return reading.findHeader() || (wanted > 0 && reading.usual(&HeadRow::cells) == wanted) ||
           (wanted > 0 && reading.usual(&HeadRow::usedCells) == wanted);
  }

  /// The spec's delimiter, unless that fails to split the rows and another clearly does.
  [[nodiscard]] HeadReading chooseReading() const {
    auto given = readHead(stated_.dialect.delimiter);
    if (given.rows.empty() || fits(given)) {
      return given;
    }
    const bool splitsNothing = given.rows[0].cells == 1 && given.usual(&HeadRow::cells) == 1;
    std::optional<std::string> likely;
    for (const auto* delimiter : {",", ";", "\t", "|"}) {
      auto other = readHead(delimiter);
      const auto cells = other.usual(&HeadRow::cells);
      if (cells > 1 && fits(other) && (other.findHeader() || cells > given.usual(&HeadRow::cells))) {
        return other;
      }
      likely = !likely && cells > 1 && splitsNothing ? delimiter : likely;
    }
    if (likely) {
      fail(ErrorKind::InvalidInput, "The cells of [{}] seem to be separated by {}, not {}; set delimiter",
           lines_.name(), quotedDelimiter(*likely), quotedDelimiter(stated_.dialect.delimiter));
    }
    return given;
  }

  [[nodiscard]] TableLayout readHeader(const HeadReading& reading, std::size_t index) const {
    const auto& row = reading.rows[index];
    RowSplitter splitter(reading.dialect);
    const auto& header = splitter.split(head_.substr(row.start));
    try {
      refuseFalseHeader(reading, index, row.isHeader || namesAField(header));
      return layoutOfHeader(header, {reading.dialect.delimiter, reading.dialect.quotes}, context_);
    } catch (const Error& error) {
      fail(ErrorKind::InvalidInput, "Line {} of [{}] reads [{}]. {}",
           lines_.line() + countLineEnds(head_.substr(0, row.start)), lines_.name(), excerpt(header.text),
           error.what());
    }
  }

  static void refuseFalseHeader(const HeadReading& reading, std::size_t index, bool hasKnownName) {
    // Or an error page would pass for a table of no rows, and could replace good data.
    if (!hasKnownName && reading.rows.size() == 1) {
      fail(ErrorKind::InvalidInput,
           "It is the only row, and as a header it names no field of the spec. If it is data, set columns "
           "instead of findColumnsFromHeader");
    }
    const auto& row = reading.rows[index];
    const auto usual = reading.usual(&HeadRow::usedCells, index + 1);
    if (reading.isTooShortForHeader(index) || (!row.isHeader && row.filledCells == 1 && usual > 2) ||
        (!hasKnownName && row.usedCells < usual)) {
      fail(
          ErrorKind::InvalidInput,
          "As a header it names {} of the {} cells that the rows have. If it is a title, set skipHeaderRows; "
          "if a cell holds the delimiter, put quotes around it",
          row.filledCells, usual);
    }
  }

  LineBlocks& lines_;
  const TableLayout& stated_;
  const FormatContext& context_;
  std::string_view head_;
  /// The first of the skipped lines that are not blank.
  std::vector<std::string> skipped_;
};

/// A spec may spell a name with the spaces that the header has around it.
std::string nameInSpec(std::string_view name, const FormatContext& context) {
  if (context.fields.contains(name)) {
    return std::string(name);
  }
  const auto spaced = std::ranges::find(context.fields, name, bareName);
  return spaced == context.fields.end() ? std::string(name) : *spaced;
}

}  // namespace

std::optional<std::string> declaredDelimiter(std::string_view line) {
  line.remove_prefix(line.starts_with('"') ? 1 : 0);
  const bool declares = line.size() > 4 && lowerCase(line.substr(0, 4)) == "sep=" &&
                        line.find_first_not_of("\",;\t ", 5) == std::string_view::npos;
  return declares ? std::optional(std::string(1, line[4])) : std::nullopt;
}

TableLayout layoutOfHeader(const DelimitedRow& header, Dialect dialect, const FormatContext& context) {
  if (!isUtf8(header.text)) {
    fail(ErrorKind::InvalidInput, "The header is not UTF-8; save it as UTF-8");
  }
  if (header.isTooWide) {
    throw Error(ErrorKind::InvalidInput, describeTooManyValues("The header"));
  }
  if (header.hasStrayQuote && dialect.quotes == Dialect::Quotes::Strict) {
    fail(ErrorKind::InvalidInput, "A quote in the header is not closed");
  }
  dialect.isPadded = hasSpacesAfterDelimiters(header.text, dialect);
  TableLayout layout{.dialect = std::move(dialect), .leastCells = header.usedCells()};
  for (const auto cell : header.cells) {
    const auto name = bareName(cell);
    layout.columns.push_back(name.empty() ? defaultColumnName(layout.columns.size())
                                          : nameInSpec(name, context));
    layout.timeColumn =
        layout.columns.back() == context.timeField ? layout.columns.size() - 1 : layout.timeColumn;
  }
  if (const auto repeated = findRepeatedName(layout.columns)) {
    fail(ErrorKind::InvalidInput,
         "The header has [{}] twice. Rename one; or set columns and skipHeaderRows instead of "
         "findColumnsFromHeader",
         excerpt(*repeated));
  }
  return layout;
}

TableLayout findLayout(LineBlocks& lines, const TableLayout& stated, std::int64_t linesToSkip,
                       const FormatContext& context) {
  return LayoutSearch(lines, stated, context).run(linesToSkip);
}

}  // namespace henge
