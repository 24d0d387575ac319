#include "ingest/format/delimited/row_splitter.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "ingest/format/delimited/mark_finder.hpp"
#include "ingest/format/event_size.hpp"
#include "ingest/format/text_lines.hpp"

namespace henge {
namespace {

constexpr auto kNowhere = std::string_view::npos;
/// How far a quote that may be text is followed past delimiters and line ends.
constexpr std::size_t kMaxDoubtfulCellBytes = std::size_t{64} * 1024;

}  // namespace

std::size_t DelimitedRow::usedCells() const {
  auto used = cells.size();
  while (used > 0 && trim(cells[used - 1]).empty()) {
    --used;
  }
  return used;
}

RowSplitter::RowSplitter(Dialect dialect)
    : dialect_(std::move(dialect)),
      distrustsQuotes_(dialect_.quotes == Dialect::Quotes::Lenient && dialect_.delimiter != "," &&
                       dialect_.delimiter != ";") {}

[[gnu::flatten]] const DelimitedRow& RowSplitter::split(std::string_view text) {
  row_.cells.clear();
  row_.quoted.clear();
  row_.lines = 1;
  row_.hasStrayQuote = row_.mayJoinLines = row_.mayGoOn = row_.isTooWide = false;
  escaped_.clear();
  // Files that were joined with cat have marks in the middle.
  auto at = text.size() - withoutByteOrderMark(text).size();
  MarkFinder marks(text, dialect_.delimiter[0]);
  for (;; at += dialect_.delimiter.size()) {
    at = dialect_.isPadded ? skipSpaces(text, at) : addBareCells(text, at, marks);
    const bool isQuoted = at < text.size() && text[at] == '"' && dialect_.quotes != Dialect::Quotes::None;
    const auto end = isQuoted ? addQuotedCell(text, at, marks) : kNowhere;
    row_.hasStrayQuote = row_.hasStrayQuote || (isQuoted && end == kNowhere);
    at = end == kNowhere ? addPlainCell(text, at, marks) : end;
    if (at == text.size() || isLineEnd(text[at])) {
      break;
    }
  }
  row_.text = text.substr(0, at);
  row_.length = at + lineEndLength(text.substr(at));
  if (row_.isTooWide) {
    row_.cells.assign(1, row_.text);
    row_.quoted.clear();
  } else if (!escaped_.empty()) {
    undoubleQuotes();
  }
  return row_;
}

/// The limit costs nothing this way, since the vector would ask the same.
void RowSplitter::addCell(const char* start, std::size_t length) {
  if (row_.cells.size() == row_.cells.capacity()) [[unlikely]] {
    makeRoomForCell();
  }
  row_.cells.emplace_back(start, length);
}

[[gnu::noinline]] void RowSplitter::makeRoomForCell() {
  if (row_.cells.size() < kMaxEventValues) {
    row_.cells.reserve(std::min((2 * row_.cells.size()) + 1, kMaxEventValues));
    return;
  }
  row_.isTooWide = true;
  row_.cells.clear();
  row_.quoted.clear();
  escaped_.clear();
}

bool RowSplitter::endsCell(std::string_view text, std::size_t at) const {
  const auto& delimiter = dialect_.delimiter;
  return at == text.size() || isLineEnd(text[at]) ||
         (text[at] == delimiter[0] && (delimiter.size() == 1 || text.substr(at).starts_with(delimiter)));
}

std::size_t RowSplitter::skipSpaces(std::string_view text, std::size_t at) const {
  while (!endsCell(text, at) && text[at] == ' ') {
    ++at;
  }
  return at;
}

std::size_t RowSplitter::addBareCells(std::string_view text, std::size_t at, MarkFinder& marks) {
  if (dialect_.delimiter.size() > 1) {
    return at;
  }
  const char delimiter = dialect_.delimiter[0];
  for (auto end = marks.next(at); end < text.size() && text[end] == delimiter; end = marks.next(at)) {
    addCell(end == at ? nullptr : text.data() + at, end - at);
    at = end + 1;
  }
  return at;
}

std::size_t RowSplitter::addPlainCell(std::string_view text, std::size_t at, MarkFinder& marks) {
  auto end = marks.next(at);
  while (!endsCell(text, end)) {
    end = marks.next(end + 1);
  }
  const auto cell = dialect_.isPadded ? trim(text.substr(at, end - at)) : text.substr(at, end - at);
  addCell(cell.empty() ? nullptr : cell.data(), cell.size());
  return end;
}

std::size_t RowSplitter::nearClosingQuote(std::string_view text, std::size_t opening,
                                          MarkFinder& marks) const {
  const auto mark = marks.next(opening + 1);
  return mark < text.size() && text[mark] == '"' && endsCell(text, mark + 1) ? mark : kNowhere;
}

std::size_t RowSplitter::addQuotedCell(std::string_view text, std::size_t at, MarkFinder& marks) {
  const auto closing = nearClosingQuote(text, at, marks);
  if (closing == kNowhere) {
    return addIntricateCell(text, at);
  }
  row_.quoted.push_back(row_.cells.size());
  addCell(text.data() + at + 1, closing - at - 1);
  return closing + 1;
}

[[gnu::noinline]] std::size_t RowSplitter::addIntricateCell(std::string_view text, std::size_t at) {
  const auto firstQuote = text.find('"', at + 1);
  auto closing = firstQuote;
  while (closing != kNowhere && text.substr(closing).starts_with("\"\"")) {
    closing = text.find('"', closing + 2);
  }
  const auto cell = text.substr(at + 1, closing - at - 1);
  const bool spansLines = firstLine(cell).size() < cell.size();
  const bool isDoubtful = spansLines && distrustsQuotes_ && cell.find(dialect_.delimiter) != kNowhere;
  if (isDoubtful && cell.size() > kMaxDoubtfulCellBytes) {
    return kNowhere;
  }
  if (closing == kNowhere) {
    row_.mayGoOn = true;
    return kNowhere;
  }
  const auto end = skipSpaces(text, closing + 1);
  if (!endsCell(text, end)) {
    return kNowhere;
  }
  if (isDoubtful && looksLikeRows(text, at, closing)) {
    row_.mayJoinLines = true;
    return kNowhere;
  }
  if (closing != firstQuote) {
    escaped_.push_back(row_.cells.size());
  }
  row_.lines += spansLines ? countLineEnds(cell) : 0;
  row_.quoted.push_back(row_.cells.size());
  addCell(cell.data(), cell.size());
  return end;
}

bool RowSplitter::looksLikeRows(std::string_view text, std::size_t opening, std::size_t closing) const {
  const auto countDelimiters = [&](std::string_view line) {
    std::size_t count = 0;
    for (std::size_t at = 0; (at = line.find(dialect_.delimiter, at)) != kNowhere; ++count) {
      at += dialect_.delimiter.size();
    }
    return count;
  };
  auto lines = text.substr(0, closing + firstLine(text.substr(closing)).size());
  lines.remove_prefix(text.find_last_of("\r\n", opening) + 1);
  const auto first = countDelimiters(takeLine(lines));
  std::int64_t lead = 0;
  while (!lines.empty()) {
    if (const auto line = takeLine(lines); !line.empty()) {
      lead += countDelimiters(line) == first ? 1 : -1;
    }
  }
  return lead >= 0;
}

void RowSplitter::undoubleQuotes() {
  unescaped_.clear();
  // So that the cells already made never move.
  unescaped_.reserve(row_.text.size());
  for (const auto index : escaped_) {
    const auto start = unescaped_.size();
    const auto cell = row_.cells[index];
    for (std::size_t at = 0; at < cell.size(); at += cell[at] == '"' ? 2 : 1) {
      unescaped_ += cell[at];
    }
    row_.cells[index] = std::string_view(unescaped_).substr(start);
  }
}

std::size_t RowSplitter::wholeRowsLength(std::string_view text) {
  text = text.substr(0, wholeLinesLength(text));
  MarkFinder marks(text, dialect_.delimiter[0]);
  // Only a row with a quote that is not closed at once may span lines, so only such rows need splitting.
  for (std::size_t rowsEnd = 0, quote = text.find('"'); quote != kNowhere;) {
    if (const auto closing = nearClosingQuote(text, quote, marks); closing != kNowhere) {
      quote = text.find('"', closing + 1);
      continue;
    }
    auto start = quote;
    while (start > rowsEnd && !isLineEnd(text[start - 1])) {
      --start;
    }
    if (split(text.substr(start)).mayGoOn) {
      return start;
    }
    rowsEnd = start + row_.length;
    quote = text.find('"', rowsEnd);
  }
  return text.size();
}

}  // namespace henge
