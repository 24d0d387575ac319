#include "ingest/sample/table_guess.hpp"

#include "ingest/format/cell_writer.hpp"
#include "ingest/format/delimited/row_splitter.hpp"
#include "ingest/format/delimited/table_layout.hpp"
#include "ingest/format/text_lines.hpp"
#include "ingest/parse/time_guess.hpp"

namespace henge {
namespace {

struct GuessRow {
  /// From 0.
  std::int64_t line;
  std::int64_t nextLine;
  std::vector<std::string> cells;

  [[nodiscard]] std::size_t filled() const {
    return std::ranges::count_if(cells, [](const auto& cell) { return !cell.empty(); });
  }
};

/// The rows that are not blank, as one delimiter splits them.
struct GuessTable {
  /// `line` is the text's first.
  GuessTable(std::string_view text, std::int64_t line, std::string separator)
      : delimiter(std::move(separator)) {
    RowSplitter splitter(
        {delimiter, delimiter == "\t" ? Dialect::Quotes::Lenient : Dialect::Quotes::Strict, true});
    std::map<std::size_t, std::size_t> rowsByWidth;
    while (!text.empty() && rows.size() < kGuessRows) {
      const auto& split = splitter.split(text);
      GuessRow row{line, line + split.lines, {}};
      std::ranges::transform(split.cells, std::back_inserter(row.cells),
                             [](std::string_view cell) { return std::string(trim(cell)); });
      if (row.filled() > 0) {
        fit = std::max(fit, {++rowsByWidth[row.cells.size()], row.cells.size()});
        rows.push_back(std::move(row));
      }
      line += split.lines;
      text.remove_prefix(split.length);
    }
  }

  [[nodiscard]] std::size_t width() const { return fit.second; }

  /// Zeros if this is no table.
  [[nodiscard]] auto evenness() const {
    return width() > 1 && 2 * fit.first >= rows.size() ? fit : decltype(fit)();
  }

  std::string delimiter;
  std::vector<GuessRow> rows;
  /// How many rows have the commonest number of cells, and that number.
  std::pair<std::size_t, std::size_t> fit;
};

bool looksLikeTime(std::string_view cell) {
  return !guessTimeFormats({&cell, 1}).empty();
}

bool looksLikeData(std::string_view cell) {
  return parseDouble(cell) || looksLikeTime(cell);
}

GuessTable chooseDelimiter(std::string_view text, std::string_view name, const FormatHints& hints,
                           Ambiguities& ambiguities) {
  const auto declared = declaredDelimiter(firstLine(text));
  const auto line = std::max<std::int64_t>(hints.linesToSkip.value_or(0), declared ? 1 : 0);
  for (auto count = line; count > 0 && !text.empty(); --count) {
    takeLine(text);
  }
  if (declared || !hints.delimiter.empty() || hints.type == "tsv") {
    return {text, line, declared.value_or(hints.delimiter.empty() ? "\t" : hints.delimiter)};
  }
  std::vector<GuessTable> tables;
  // Of two that fit alike, the rarer is less likely to be there by chance.
  for (const auto* delimiter : {"\t", "\x01", "|", ";", ","}) {
    tables.emplace_back(text, line, delimiter);
  }
  std::ranges::stable_sort(tables, std::greater(), &GuessTable::evenness);
  if (tables[0].evenness().first == 0) {
    if (!hints.type.empty() || tables[0].rows.empty()) {
      return {text, line, ","};
    }
    fail(ErrorKind::InvalidInput,
         "[{}] is neither JSON, Avro nor a table of two or more columns. Give an inputFormat, such as regex "
         "or javascript. It begins: {}",
         name, excerpt(text));
  }
  if (tables[1].evenness().first == tables[0].fit.first) {
    ambiguities.push_back(
        {"inputFormat.delimiter", "Another delimiter splits the rows as evenly", {tables[1].delimiter}});
  }
  return std::move(tables[0]);
}

/// Whether some column has a word above nothing but numbers and times.
bool hasNameAboveData(std::span<const GuessRow> rows) {
  const auto& top = rows[0].cells;
  for (std::size_t column = 0; column < top.size(); ++column) {
    std::vector<std::string_view> below;
    for (const auto& row : rows.subspan(1)) {
      if (column < row.cells.size() && !row.cells[column].empty()) {
        below.push_back(row.cells[column]);
      }
    }
    if (!top[column].empty() && !looksLikeData(top[column]) && !below.empty() &&
        std::ranges::all_of(below, looksLikeData)) {
      return true;
    }
  }
  return false;
}

bool holdsLongTime(const GuessRow& row) {
  return std::ranges::any_of(row.cells,
                             [](const auto& cell) { return cell.size() > 7 && looksLikeTime(cell); });
}

/// The rows before it fill few of the table's cells, or have another number of them.
std::size_t firstFullRow(const GuessTable& table) {
  std::size_t fullest = 0;
  for (const auto& row : table.rows) {
    fullest = std::max(fullest, row.cells.size() == table.width() ? row.filled() : 0);
  }
  const auto first = std::ranges::find_if(table.rows, [&](const GuessRow& row) {
    const bool isData = row.cells.size() == table.width() && row.filled() > 1 &&
                        std::ranges::any_of(row.cells, looksLikeTime);
    // Some programs end each row but the header with a delimiter.
    return isData || (2 * row.filled() > fullest && row.cells.size() >= fullest);
  });
  return first - table.rows.begin();
}

/// Short rows are no title if no header follows them, or if they are a header and rows that fit it.
std::size_t countTitles(std::span<const GuessRow> rows, std::size_t firstFull) {
  const auto holdsData = [](const GuessRow& row) { return std::ranges::any_of(row.cells, looksLikeData); };
  const bool headerFollows = !holdsData(rows[firstFull]) ||
                             (hasNameAboveData(rows.subspan(firstFull)) && !holdsLongTime(rows[firstFull]));
  for (std::size_t at = 0; at < firstFull; ++at) {
    const auto& row = rows[at];
    const auto& next = rows[at + 1];
    const bool headsRows =
        row.filled() > 1 && !holdsData(row) && next.cells.size() == row.cells.size() && holdsLongTime(next);
    if (headsRows || (!headerFollows && (row.filled() > 1 || holdsLongTime(row)))) {
      return at;
    }
  }
  return firstFull;
}

void refuseShortHeader(const GuessTable& table, std::string_view name) {
  const auto& header = table.rows[0];
  for (const auto& row : table.rows) {
    const auto unnamed = std::span(row.cells).subspan(std::min(row.cells.size(), header.cells.size()));
    if (!std::ranges::all_of(unnamed, &std::string::empty)) {
      fail(ErrorKind::InvalidInput,
           "The header at line {} of [{}] has {}, but line {} has {}. Name every column, and put quotes "
           "around a cell that holds the delimiter; or if the first lines are a title, set skipHeaderRows",
           header.line + 1, name, counted(header.cells.size(), "cell"), row.line + 1, row.cells.size());
    }
  }
}

bool guessHasHeader(const GuessTable& table, const FormatHints& hints, Ambiguities& ambiguities) {
  if (hints.hasHeader) {
    return *hints.hasHeader;
  }
  const auto& top = table.rows[0].cells;
  if (hasNameAboveData(table.rows) && !holdsLongTime(table.rows[0])) {
    return true;
  }
  if (std::ranges::any_of(top, looksLikeData)) {
    return false;
  }
  if (!hints.columns.empty()) {
    ambiguities.push_back(
        {"inputFormat.findColumnsFromHeader", "The first row is taken for data, but it may be a header"});
    return false;
  }
  ambiguities.push_back(
      {"inputFormat.findColumnsFromHeader", "The first row is taken for a header, but it may be data"});
  return true;
}

bool guessDecimalCommas(const GuessTable& table, Ambiguities& ambiguities) {
  for (const auto& row : table.rows) {
    if (const auto cell = std::ranges::find_if(row.cells, hasDecimalComma); cell != row.cells.end()) {
      ambiguities.push_back(
          {"inputFormat.decimalSeparator",
           fmt::format("Cells such as [{}] are read as numbers with a decimal comma", excerpt(*cell)),
           {"."}});
      return true;
    }
  }
  return false;
}

}  // namespace

FormatGuess guessTable(std::string_view text, std::string_view name, const FormatHints& hints,
                       Ambiguities& ambiguities) {
  auto table = chooseDelimiter(text, name, hints, ambiguities);
  FormatGuess guess{.type = hints.type,
                    .delimiter = table.delimiter,
                    .linesToSkip = hints.linesToSkip.value_or(0),
                    .decimalSeparator = hints.decimalSeparator,
                    .columns = hints.columns};
  if (guess.type.empty()) {
    guess.type = table.delimiter == "\t" ? "tsv" : "csv";
  }
  if (table.rows.empty()) {
    fail(ErrorKind::InvalidInput, "[{}] has no row{}", name,
         guess.linesToSkip > 0 ? " after skipHeaderRows" : "");
  }
  const auto firstFull = hints.linesToSkip ? 0 : firstFullRow(table);
  const auto titles = countTitles(table.rows, firstFull);
  if (titles > 0) {
    table.rows.erase(table.rows.begin(), table.rows.begin() + static_cast<std::ptrdiff_t>(titles));
    guess.linesToSkip = table.rows[0].line;
    ambiguities.push_back(
        {"inputFormat.skipHeaderRows",
         fmt::format("What comes before line {} is taken for a title", guess.linesToSkip + 1)});
  }
  const bool hasHeader = guessHasHeader(table, hints, ambiguities);
  if (hasHeader && !guess.columns.empty()) {
    guess.linesToSkip = table.rows[0].nextLine;
  } else if (hasHeader && titles < firstFull) {
    refuseShortHeader(table, name);
  } else if (!hasHeader && guess.columns.empty()) {
    while (guess.columns.size() < table.width()) {
      guess.columns.push_back(defaultColumnName(guess.columns.size()));
    }
    ambiguities.push_back({"inputFormat.columns", "There seems to be no header, so the names are made up"});
  }
  if (guess.decimalSeparator.empty() && table.delimiter == ";" && guessDecimalCommas(table, ambiguities)) {
    guess.decimalSeparator = ",";
  }
  return guess;
}

}  // namespace henge
