#include "apps/client/row_printer.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <set>

#include <boost/algorithm/string/replace.hpp>

#include "apps/client/table.hpp"
#include "apps/client/terminal.hpp"
#include "base/bytes.hpp"
#include "base/text.hpp"

namespace henge::client {
namespace {

/// Writes 9.5E7 as 95000000.0, unless that would take more zeros than one can count.
std::string withoutExponent(const std::string& number) {
  const auto value = number.find_first_of("eE") == std::string::npos ? 0 : parseDouble(number).value_or(0);
  if (std::abs(value) < 1e-9 || std::abs(value) >= 1e16) {
    return number;
  }
  std::array<char, 32> digits{};
  const auto written =
      std::to_chars(digits.data(), digits.data() + digits.size(), value, std::chars_format::fixed);
  return std::string(digits.data(), written.ptr) + (value == std::trunc(value) ? ".0" : "");
}

Cell tableCellOf(const ExactJson& value) {
  if (value.kind == ExactJson::Kind::Number) {
    return {withoutExponent(value.text), true};
  }
  return {value.kind == ExactJson::Kind::Null ? "NULL" : value.plain()};
}

/// Draws a table for each page of rows, so that it never holds more.
class TablePrinter final : public RowPrinter {
 public:
  explicit TablePrinter(Screen screen) : screen_(screen) {}

  void setColumns(const ColumnNames& names) override {
    if (!page_.empty()) {
      drawPage();
    }
    names_ = names;
  }

  void add(const Row& row) override {
    auto& cells = page_.emplace_back();
    for (const auto& value : row) {
      cells.push_back(tableCellOf(value));
      pageBytes_ += cells.back().text.size();
    }
    ++rows_;
    if (page_.size() == kPageRows || pageBytes_ > kPageBytes) {
      drawPage();
    }
  }

  void finish() override {
    if (!page_.empty() || rows_ == 0) {
      drawPage();
    }
    out_ += fmt::format("({})\n", counted(rows_, "row"));
  }

 private:
  static constexpr std::size_t kPageRows = 1000;
  static constexpr std::size_t kPageBytes = 4 * kMiB;

  void drawPage() {
    out_.append(rows_ > page_.size() ? "\n" : "").append(drawTable(names_, page_, screen_.columns));
    page_.clear();
    pageBytes_ = 0;
  }

  Screen screen_;
  ColumnNames names_;
  std::vector<std::vector<Cell>> page_;
  std::size_t pageBytes_ = 0;
  std::uint64_t rows_ = 0;
};

bool readsAsFormula(std::string_view text) {
  // Spreadsheets in East Asian languages take the full-width forms too.
  constexpr auto kSigns =
      std::to_array<std::string_view>({"=", "+", "-", "@", "\uFF1D", "\uFF0B", "\uFF0D", "\uFF20"});
  const bool isNegativeNumber = text.starts_with('-') &&
                                text.find_first_not_of("0123456789.eE-+") == std::string_view::npos &&
                                parseDouble(text).has_value();
  const auto leads = [start = trim(withoutByteOrderMark(text))](std::string_view sign) {
    return start.starts_with(sign);
  };
  return text.starts_with('\t') || text.starts_with('\r') ||
         (!isNegativeNumber && std::ranges::any_of(kSigns, leads));
}

class CsvPrinter final : public RowPrinter {
 public:
  CsvPrinter(bool isForSpreadsheets, Screen screen)
      : isForSpreadsheets_(isForSpreadsheets), screen_(screen) {}

  void setColumns(const ColumnNames& names) override {
    if (header_.empty()) {
      header_ = names;
      for (const auto& name : names) {
        writeText(name);
        out_ += &name == &names.back() ? '\n' : ',';
      }
    }
    cellOfField_.assign(header_.size(), std::nullopt);
    for (std::size_t cell = 0; cell < names.size(); ++cell) {
      cellOfField_[freeFieldNamed(names[cell])] = cell;
    }
  }

  void add(const Row& row) override {
    for (const auto& cell : cellOfField_) {
      if (cell && row[*cell].kind == ExactJson::Kind::Number) {
        out_ += row[*cell].text;
      } else if (cell && row[*cell].kind != ExactJson::Kind::Null) {
        writeText(row[*cell].plain());
      }
      out_ += &cell == &cellOfField_.back() ? '\n' : ',';
    }
  }

  void finish() override {}

 private:
  [[nodiscard]] std::size_t freeFieldNamed(const std::string& name) const {
    for (std::size_t field = 0; field < header_.size(); ++field) {
      if (header_[field] == name && !cellOfField_[field]) {
        return field;
      }
    }
    fail(ErrorKind::InvalidInput,
         "Later rows have a column [{}] that the CSV's header lacks; list the query's columns, or use "
         "--format jsonl",
         excerpt(name));
  }

  void writeText(std::string text) {
    if (isForSpreadsheets_ && readsAsFormula(text)) {
      text.insert(0, "'");
    }
    if (screen_.isTerminal) {
      text = printableLines(text);
    }
    // Quotes tell the empty text from null. Some spreadsheets part cells at semicolons and tabs as well.
    if (text.empty() || text.find_first_of(",\"\r\n;\t") != std::string::npos) {
      out_.append("\"").append(boost::replace_all_copy(text, "\"", "\"\"")).append("\"");
    } else {
      out_ += text;
    }
  }

  bool isForSpreadsheets_;
  Screen screen_;
  ColumnNames header_;
  std::vector<std::optional<std::size_t>> cellOfField_;
};

/// Most readers keep only one of the members that share a key.
ColumnNames distinctKeys(ColumnNames names) {
  std::set<std::string> taken(names.begin(), names.end());
  std::map<std::string, int> uses;
  for (auto& name : names) {
    if (auto number = ++uses[name]; number > 1) {
      while (!taken.insert(fmt::format("{}_{}", name, number)).second) {
        ++number;
      }
      name = fmt::format("{}_{}", name, number);
    }
  }
  return names;
}

class JsonPrinter final : public RowPrinter {
 public:
  explicit JsonPrinter(bool isList) : isList_(isList) {}

  void setColumns(const ColumnNames& names) override { keys_ = distinctKeys(names); }

  void add(const Row& row) override {
    JsonWriter object;
    object.beginObject();
    for (std::size_t at = 0; at < keys_.size(); ++at) {
      row[at].write(object.key(keys_[at]));
    }
    if (isList_) {
      out_ += std::exchange(hasRows_, true) ? ",\n" : "[\n";
    }
    out_.append(printableJson(object.endObject().take())).append(isList_ ? "" : "\n");
  }

  void finish() override {
    if (isList_) {
      out_ += hasRows_ ? "\n]\n" : "[]\n";
    }
  }

 private:
  bool isList_;
  bool hasRows_ = false;
  ColumnNames keys_;
};

}  // namespace

std::unique_ptr<RowPrinter> makeRowPrinter(RowFormat format, Screen screen) {
  switch (format) {
    case RowFormat::Table:
      return std::make_unique<TablePrinter>(screen);
    case RowFormat::Csv:
    case RowFormat::RawCsv:
      return std::make_unique<CsvPrinter>(format == RowFormat::Csv, screen);
    default:
      return std::make_unique<JsonPrinter>(format == RowFormat::Json);
  }
}

}  // namespace henge::client
