#include "ingest/sample/format_guess.hpp"

#include "base/json_writer.hpp"
#include "ingest/format/avro/container.hpp"
#include "ingest/format/cell_writer.hpp"
#include "ingest/format/delimited/row_splitter.hpp"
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
  std::vector<std::string> cells;

  [[nodiscard]] std::size_t filled() const {
    return std::ranges::count_if(cells, [](const auto& cell) { return !cell.empty(); });
  }
};

/// The rows that are not blank, as one delimiter splits them.
struct GuessTable {
  GuessTable(std::string_view text, std::string separator) : delimiter(std::move(separator)) {
    RowSplitter splitter(
        {delimiter, delimiter == "\t" ? Dialect::Quotes::Lenient : Dialect::Quotes::Strict, true});
    std::map<std::size_t, std::size_t> rowsByWidth;
    for (std::int64_t line = 0; !text.empty() && rows.size() < kGuessRows;) {
      const auto& split = splitter.split(text);
      GuessRow row{line, {}};
      std::ranges::transform(split.cells, std::back_inserter(row.cells),
                             [](std::string_view cell) { return std::string(trim(cell)); });
      if (row.filled() > 0) {
        fit = std::max(fit, {++rowsByWidth[row.cells.size()], row.cells.size()});
        rows.push_back(std::move(row));
      }
      line += split.lines;
      text.remove_prefix(split.length);
    }
    fit = width() > 1 && 2 * fit.first >= rows.size() ? fit : decltype(fit)();
  }

  [[nodiscard]] std::size_t width() const { return fit.second; }

  std::string delimiter;
  std::vector<GuessRow> rows;
  /// How many rows have the commonest number of cells, and that number. Zeros if this is no table.
  std::pair<std::size_t, std::size_t> fit;
};

bool looksLikeTime(std::string_view cell) {
  return !guessTimeFormats({&cell, 1}).empty();
}

bool looksLikeData(std::string_view cell) {
  return parseDouble(cell) || looksLikeTime(cell);
}

GuessTable chooseDelimiter(std::string_view text, std::string_view name, Ambiguities& ambiguities) {
  std::vector<GuessTable> tables;
  // Of two that fit alike, the rarer is less likely to be there by chance.
  for (const auto* delimiter : {"\t", "\x01", "|", ";", ","}) {
    tables.emplace_back(text, delimiter);
  }
  std::ranges::stable_sort(tables, std::greater(), &GuessTable::fit);
  if (tables[0].width() == 0) {
    fail(ErrorKind::InvalidInput,
         "[{}] is neither JSON, Avro nor a table of two or more columns. Give an inputFormat, such as regex "
         "or "
         "javascript. It begins: {}",
         name, excerpt(text));
  }
  if (tables[1].fit.first == tables[0].fit.first) {
    ambiguities.push_back(
        {"inputFormat.delimiter", "Another delimiter splits the rows as evenly", {tables[1].delimiter}});
  }
  return std::move(tables[0]);
}

/// Drops the rows above the table, which fill few of its cells or have another number of them. Says whether
/// there were any.
bool dropTitles(GuessTable& table) {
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
  const bool hasTitles = first != table.rows.begin();
  table.rows.erase(table.rows.begin(), first);
  return hasTitles;
}

/// Whether some column has a word above nothing but numbers and times.
bool hasNameAboveData(const GuessTable& table) {
  const auto& top = table.rows[0].cells;
  for (std::size_t column = 0; column < top.size(); ++column) {
    std::vector<std::string_view> below;
    for (const auto& row : std::span(table.rows).subspan(1)) {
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

bool guessHasHeader(const GuessTable& table, Ambiguities& ambiguities) {
  const auto& top = table.rows[0].cells;
  const auto isLongTime = [](const std::string& cell) { return cell.size() > 7 && looksLikeTime(cell); };
  if (hasNameAboveData(table) && std::ranges::none_of(top, isLongTime)) {
    return true;
  }
  if (std::ranges::any_of(top, looksLikeData)) {
    return false;
  }
  ambiguities.push_back(
      {"inputFormat.findColumnsFromHeader",
       "The first row is taken for a header, but it may be data. If it is, set columns instead"});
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

FormatGuess guessTable(std::string_view text, std::string_view name, FormatUse use,
                       Ambiguities& ambiguities) {
  auto table = chooseDelimiter(text, name, ambiguities);
  FormatGuess guess{table.delimiter == "\t" ? "tsv" : "csv", table.delimiter};
  if (use == FormatUse::Files && dropTitles(table)) {
    guess.linesToSkip = table.rows[0].line;
    ambiguities.push_back(
        {"inputFormat.skipHeaderRows",
         fmt::format("What comes before line {} is taken for a title", guess.linesToSkip + 1)});
  }
  if (use == FormatUse::Messages || !guessHasHeader(table, ambiguities)) {
    while (guess.columns.size() < table.width()) {
      guess.columns.push_back(defaultColumnName(guess.columns.size()));
    }
    ambiguities.push_back({"inputFormat.columns", "There seems to be no header, so the names are made up"});
  }
  guess.hasDecimalCommas = table.delimiter == ";" && guessDecimalCommas(table, ambiguities);
  return guess;
}

bool looksLikeJson(std::string_view text) {
  text = trim(text);
  return trim(text.substr(text.starts_with('[') ? 1 : 0)).starts_with('{');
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

std::optional<FormatGuess> guessFormatOfFile(ByteStream& stream, const std::string& name,
                                             Ambiguities& ambiguities) {
  std::string start(kKiB, '\0');
  start.resize(stream.read(start));
  if (start.starts_with(avro::kMagic)) {
    return FormatGuess{"avro_ocf"};
  }
  // A JSON list may be one line of any length.
  if (looksLikeJson(withoutByteOrderMark(start))) {
    return FormatGuess{"json"};
  }
  RewoundStream whole(start, stream);
  LineBlocks lines(whole, name, kGuessBytes);
  const auto text = lines.peek(kGuessBytes);
  if (trim(text).empty()) {
    return std::nullopt;
  }
  return looksLikeJson(text) || hasMostlyJsonLines(text)
             ? FormatGuess{"json"}
             : guessTable(text, name, FormatUse::Files, ambiguities);
}

}  // namespace

std::string FormatGuess::json() const {
  JsonWriter out;
  out.beginObject().key("type").text(type);
  if (type == "csv" && delimiter != ",") {
    out.key("delimiter").text(delimiter);
  }
  if (hasDecimalCommas) {
    out.key("decimalSeparator").text(",");
  }
  if (linesToSkip > 0) {
    out.key("skipHeaderRows").integer(linesToSkip);
  }
  if (!delimiter.empty()) {
    out.key("findColumnsFromHeader").flag(columns.empty());
  }
  if (!columns.empty()) {
    out.key("columns").beginArray();
    std::ranges::for_each(columns, [&](const auto& name) { out.text(name); });
    out.endArray();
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
      if (auto guess = guessFormatOfFile(*unpacked, *name, ambiguities)) {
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
  return guessTable(text, "The topic", FormatUse::Messages, ambiguities);
}

}  // namespace henge
