#include "ingest/sample/format_guess.hpp"

#include "base/json_writer.hpp"
#include "base/text.hpp"
#include "ingest/format/avro/container.hpp"
#include "ingest/format/cell_writer.hpp"
#include "ingest/format/delimited/row_splitter.hpp"
#include "ingest/format/delimited/table_layout.hpp"
#include "ingest/format/filter/decoding.hpp"
#include "ingest/format/line_blocks.hpp"
#include "ingest/parse/time_guess.hpp"
#include "ingest/source/unpack.hpp"

namespace henge {
namespace {

constexpr std::size_t kGuessBytes = 256 * kKiB;
constexpr std::size_t kGuessRows = 200;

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
         "or "
         "javascript. It begins: {}",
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

bool looksLikeJson(std::string_view text) {
  text = trim(text);
  return trim(text.substr(text.starts_with('[') ? 1 : 0)).starts_with('{');
}

std::string_view withoutLeadingComments(std::string_view text) {
  for (text = trim(text); text.starts_with("//") || text.starts_with("/*") || text.starts_with('#') ||
                          text.starts_with("```");) {
    takeLine(text);
    text = trim(text);
  }
  return text;
}

/// As when a comment or a banner comes first.
bool hasMostlyJsonLines(std::string_view text) {
  std::int64_t lead = 0;
  while (!text.empty()) {
    if (const auto line = trim(takeLine(text)); !line.empty()) {
      lead += line.starts_with('{') && line.ends_with('}') ? 1 : -1;
    }
  }
  return lead >= 0;
}

/// Gives some bytes that were read from a stream already, then the rest of it.
class RewoundStream final : public ByteStream {
 public:
  RewoundStream(std::string_view start, ByteStream& rest) : start_(start), rest_(rest) {}

  std::size_t read(std::span<char> buffer) override {
    const auto count = start_.copy(buffer.data(), buffer.size());
    start_.remove_prefix(count);
    return count + (count < buffer.size() ? rest_.read(buffer.subspan(count)) : 0);
  }

 private:
  std::string_view start_;
  ByteStream& rest_;
};

/// Such as [["a", 1], ["b", 2]] or [1, 2], whose commas would pass for a table's.
bool looksLikeListOfValues(std::string_view text) {
  text = trim(text);
  return text.starts_with('[') && (trim(text.substr(1)).substr(0, 1).find_first_of("[\"") == 0 ||
                                   text.find_first_not_of("[]0123456789-., \t\r\n") == text.npos);
}

std::optional<FormatGuess> guessFormatOfText(ByteStream& stream, const std::string& name,
                                             const FormatHints& hints, Ambiguities& ambiguities) {
  LineBlocks lines(stream, name, kGuessBytes);
  const bool mayBeJson = hints.type.empty() && hints.delimiter.empty();
  // A JSON list may be one line of any length.
  const auto start = trim(lines.peekBytes(kKiB));
  if ((hints.type == "json" && !start.empty()) || (mayBeJson && (looksLikeJson(start) || start == "[]"))) {
    return FormatGuess{"json"};
  }
  if (mayBeJson && looksLikeListOfValues(start)) {
    fail(ErrorKind::InvalidInput,
         "[{}] is a JSON list of other things than objects, so its values have no names", name);
  }
  const auto text = lines.peek(kGuessBytes);
  if (trim(text).empty()) {
    return std::nullopt;
  }
  return hints.type == "json" ||
                 (mayBeJson && (looksLikeJson(withoutLeadingComments(text)) || hasMostlyJsonLines(text)))
             ? FormatGuess{"json"}
             : guessTable(text, name, hints, ambiguities);
}

void writeAnyTexts(JsonWriter& out, std::string_view key, const std::vector<std::string>& texts) {
  if (!texts.empty()) {
    out.key(key).texts(texts);
  }
}

void writeRelaxedFeatures(JsonWriter& out) {
  out.key("featureSpec").beginObject();
  for (const auto* feature :
       {"ALLOW_COMMENTS", "ALLOW_YAML_COMMENTS", "ALLOW_SINGLE_QUOTES", "ALLOW_UNQUOTED_FIELD_NAMES",
        "ALLOW_UNQUOTED_CONTROL_CHARS", "ALLOW_NON_NUMERIC_NUMBERS", "ALLOW_TRAILING_COMMA"}) {
    out.key(feature).flag(true);
  }
  out.endObject();
}

}  // namespace

std::optional<FormatGuess> guessFormatOfFile(ByteStream& stream, const std::string& name,
                                             const FormatHints& hints, Ambiguities& ambiguities) {
  std::string start(kKiB, '\0');
  start.resize(stream.read(start));
  if (hints.type.empty() ? start.starts_with(avro::kMagic) : hints.type == "avro_ocf") {
    return FormatGuess{"avro_ocf"};
  }
  auto encoding = hints.encoding.empty() ? declaredEncoding(start) : hints.encoding;
  encoding = lowerCase(encoding) == "utf-8" ? "" : encoding;
  RewoundStream whole(start, stream);
  const auto decoded = encoding.empty() ? nullptr : decodingFilter(encoding)(whole, name);
  auto guess = guessFormatOfText(decoded ? *decoded : whole, name, hints, ambiguities);
  if (guess) {
    guess->encoding = encoding;
  }
  return guess;
}

std::string FormatGuess::json() const {
  JsonWriter out;
  out.beginObject().key("type").text(type);
  if (!delimiter.empty() && delimiter != (type == "csv" ? "," : "\t")) {
    out.key("delimiter").text(delimiter);
  }
  for (const auto& [key, text] :
       {std::pair{"encoding", encoding}, {"decimalSeparator", decimalSeparator}, {"eventsAt", eventsAt}}) {
    if (!text.empty()) {
      out.key(key).text(text);
    }
  }
  // As in Hive, whose delimiter is what parts lists by default.
  if (delimiter == "\x01") {
    out.key("listDelimiter").text("\x02");
  }
  if (linesToSkip > 0) {
    out.key("skipHeaderRows").integer(linesToSkip);
  }
  if (!delimiter.empty()) {
    out.key("findColumnsFromHeader").flag(columns.empty());
  }
  writeAnyTexts(out, "columns", columns);
  writeAnyTexts(out, "nullValues", nullTexts);
  if (isRelaxed) {
    writeRelaxedFeatures(out);
  }
  if (type == "avro_ocf") {
    out.key("timesAsText").flag(true);
  }
  if (!paths.empty()) {
    out.key("flattenSpec").beginObject().key("fields").beginArray();
    for (const auto& [name, path] : paths) {
      out.beginObject().key("type").text("path").key("name").text(name).key("expr").text(path).endObject();
    }
    out.endArray().endObject();
  }
  return out.endObject().take();
}

FormatGuess guessFormatOfFiles(const std::vector<InputFile>& files, Ambiguities& ambiguities) {
  for (const auto& file : files) {
    const auto unpacked = unpack(file);
    while (const auto name = unpacked->nextMember()) {
      if (auto guess = guessFormatOfFile(*unpacked, *name, {}, ambiguities)) {
        return std::move(*guess);
      }
    }
  }
  fail(ErrorKind::InvalidInput, "The input is empty");
}

FormatGuess guessFormatOfMessages(const std::vector<std::string>& messages, Ambiguities& ambiguities) {
  const auto most = [&](auto isSo) {
    return 2 * std::ranges::count_if(messages, isSo) >= std::ssize(messages);
  };
  if (most([](const auto& message) { return message.starts_with(avro::kMagic); })) {
    return {"avro_ocf"};
  }
  if (most([](const auto& message) { return looksLikeJson(withoutByteOrderMark(message)); })) {
    return {"json"};
  }
  std::string text;
  for (const auto& message : std::span(messages).first(std::min(messages.size(), kGuessRows))) {
    text.append(message).append("\n");
  }
  return guessTable(text, "The topic", {.hasHeader = false, .linesToSkip = 0}, ambiguities);
}

}  // namespace henge
