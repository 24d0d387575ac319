#include "ingest/format/delimited/delimited_events.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "ingest/format/delimited/column_names.hpp"
#include "ingest/format/event_size.hpp"

namespace henge {
namespace {

std::string describeCellCount(const DelimitedRow& row, std::size_t columns) {
  return fmt::format("The row has {} for {}{}", counted(row.cells.size(), "cell"), counted(columns, "column"),
                     row.lines > 1 ? fmt::format(", and its quotes join {} lines", row.lines) : "");
}

std::size_t initialOf(std::string_view name) {
  return std::tolower(static_cast<unsigned char>(name[0]));
}

}  // namespace

DelimitedEvents::DelimitedEvents(EventSink& sink, const TableLayout& layout, const CellRule& rule,
                                 FormatUse use)
    : sink_(sink),
      layout_(layout),
      use_(use),
      splitter_(layout.dialect),
      splitterWithoutQuotes_({layout.dialect.delimiter, Dialect::Quotes::None, layout.dialect.isPadded}),
      writer_(sink, rule) {
  for (const auto& column : layout.columns) {
    if (const auto name = bareName(column); !name.empty()) {
      initials_.set(initialOf(name));
    }
  }
}

void DelimitedEvents::read(std::string_view text, EventPlace place) {
  const bool allIsUtf8 = isUtf8(text);
  while (!text.empty()) {
    const auto& row = splitter_.split(text);
    if (!allIsUtf8 && !isUtf8(row.text)) {
      refuse(row, place, "The text is not UTF-8; save it as UTF-8");
    } else if (row.cells.size() < layout_.leastCells && row.lines == 1 && !row.mayJoinLines &&
               layout_.dialect.quotes == Dialect::Quotes::Lenient) {
      // Quotes that begin one cell and end a later one may be text.
      const auto& plain = splitterWithoutQuotes_.split(row.text);
      readRow(plain.cells.size() == layout_.leastCells ? plain : row, place);
    } else {
      readRow(row, place);
    }
    text.remove_prefix(row.length);
    place.number += use_ == FormatUse::Files ? row.lines : 0;
  }
}

void DelimitedEvents::readRow(const DelimitedRow& row, const EventPlace& place) {
  const auto used = std::span(row.cells).first(row.usedCells());
  if (used.empty()) {
    return;
  }
  const auto time = layout_.timeColumn;
  if (holdsOnlyNames(used) || isReorderedHeader(used, layout_.columns) ||
      (time < used.size() && used[time] == layout_.columns[time])) {
    if (used.size() > layout_.columns.size() ||
        !std::ranges::equal(
            used, std::span(layout_.columns).first(used.size()),
            [](auto cell, const auto& name) { return cell.empty() || isColumnName(cell, name); })) {
      refuse(row, place,
             "This header has other columns, or the columns in another order. Set findColumnsFromHeader, and "
             "keep each table in a file of its own");
    }
    return;
  }
  const bool asksDecimals = layout_.decimalsAreUnknown && layout_.dialect.delimiter == ";";
  const auto decimal = asksDecimals ? std::ranges::find_if(used, hasDecimalComma) : used.end();
  if (decimal != used.end()) {
    refuse(
        row, place,
        fmt::format(R"(The cells are separated by semicolons, so [{}] may have a decimal comma. If it has, )"
                    R"(set decimalSeparator to ","; if not, to ".")",
                    excerpt(*decimal)));
  } else if (row.hasStrayQuote && layout_.dialect.quotes == Dialect::Quotes::Strict) {
    sink_.rejectEvent(
        place, row.text,
        "A cell starts with a quote but does not end with one; quotes inside it must be doubled");
  } else if (used.size() > layout_.leastCells && row.cells.size() > layout_.columns.size()) {
    sink_.rejectEvent(place, row.text,
                      describeCellCount(row, layout_.columns.size()) +
                          "; name every column, and put quotes around a cell that holds the delimiter");
  } else {
    if (const auto point = asksDecimals ? std::ranges::find_if(used, mayHaveThousandsPoint) : used.end();
        point != used.end()) {
      sink_.doubtEvent(fmt::format(
          R"(The cells are separated by semicolons, so the point in [{}] may part thousands. If it does, )"
          R"(set decimalSeparator to ","; if not, to ".")",
          excerpt(*point)));
    }
    writeRow(row, place);
  }
}

void DelimitedEvents::writeRow(const DelimitedRow& row, const EventPlace& place) {
  if (row.isTooWide || !writer_.write(layout_.columns, row.cells, row.text, row.quoted)) {
    sink_.rejectEvent(place, row.text, describeTooManyValues("The row"));
    return;
  }
  if (row.cells.size() < layout_.leastCells || row.cells.size() > layout_.mostCells) {
    sink_.doubtEvent(describeCellCount(row, layout_.leastCells));
  }
  if (row.mayJoinLines) {
    sink_.doubtEvent(
        "A quote that is closed on a later line is read as text, since each line looks like a row. If it "
        "encloses a cell, set the inputFormat's type to csv and keep the delimiter");
  }
  sink_.endEvent(place, row.text);
}

bool DelimitedEvents::isName(std::string_view cell) const {
  cell = bareName(cell);
  const auto isThis = [&](const std::string& name) {
    return name.size() >= cell.size() && isColumnName(cell, name);
  };
  return cell.empty() || (initials_[initialOf(cell)] && std::ranges::any_of(layout_.columns, isThis));
}

bool DelimitedEvents::holdsOnlyNames(std::span<const std::string_view> cells) const {
  // A row of data may well hold a name or two, but not as many different ones as there are columns.
  if (cells.size() < std::max<std::size_t>(2, layout_.leastCells)) {
    return false;
  }
  for (std::size_t at = 0; at < cells.size(); ++at) {
    const bool isInPlace = at < layout_.columns.size() && cells[at] == layout_.columns[at];
    if (!isInPlace && !isName(cells[at])) {
      return false;
    }
  }
  std::vector<std::string> names;
  for (const auto cell : cells) {
    names.push_back(lowerCase(trim(cell)));
  }
  std::erase(names, "");
  return names.size() > 1 && !findRepeatedName(names);
}

void DelimitedEvents::refuse(const DelimitedRow& row, const EventPlace& place, std::string problem) {
  if (use_ == FormatUse::Files) {
    fail(ErrorKind::InvalidInput, "At {} {}: {}. It reads: {}", place.source, place.number, problem,
         excerpt(row.text));
  }
  sink_.rejectEvent(place, row.text, std::move(problem));
}

}  // namespace henge
