#include "apps/client/table.hpp"

#include <algorithm>
#include <numeric>

#include "apps/client/terminal.hpp"

namespace henge::client {
namespace {

using Cells = std::vector<Cell>;
using Widths = std::vector<std::size_t>;

constexpr std::string_view kDivider = " | ";
/// Keeps a time with its offset on one line.
constexpr std::size_t kNarrowestWrapped = 29;
/// Without a limit, a longer text pushes its own row aside, rather than have all others padded to match.
constexpr std::size_t kWidestPadded = 200;

enum class LongText : std::uint8_t { Wraps, Overflows };

Cells printableCells(Cells cells, std::size_t count) {
  cells.resize(count);
  for (auto& cell : cells) {
    cell.text = printable(cell.text);
  }
  return cells;
}

std::size_t lineWidth(const Widths& widths) {
  return std::reduce(widths.begin(), widths.end()) + (kDivider.size() * (widths.size() - 1));
}

/// Of the columns, if no text is wider than `widestText`.
Widths widthsOf(const std::vector<Cells>& rows, std::size_t widestText) {
  Widths widths(rows.front().size(), 1);
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < widths.size(); ++column) {
      const auto width = displayWidth(row[column].text);
      widths[column] = std::max(widths[column], row[column].isNumber ? width : std::min(width, widestText));
    }
  }
  return widths;
}

/// Shares the spare columns evenly among those that want more.
void widen(Widths& widths, const Widths& wanted, std::size_t spare) {
  while (spare > 0 && widths != wanted) {
    for (std::size_t column = 0; column < widths.size() && spare > 0; ++column) {
      if (widths[column] < wanted[column]) {
        ++widths[column];
        --spare;
      }
    }
  }
}

void drawRow(std::string& out, const Cells& row, const Widths& widths, LongText longText) {
  std::vector<std::vector<std::string_view>> parts;
  std::size_t height = 0;
  for (std::size_t column = 0; column < row.size(); ++column) {
    const bool staysWhole = row[column].isNumber || longText == LongText::Overflows;
    parts.push_back(wrapped(row[column].text, staysWhole ? SIZE_MAX : widths[column]));
    height = std::max(height, parts.back().size());
  }
  for (std::size_t number = 0; number < height; ++number) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const auto part = number < parts[column].size() ? parts[column][number] : "";
      const std::string padding(widths[column] - std::min(widths[column], displayWidth(part)), ' ');
      line.append(column == 0 ? "" : kDivider);
      row[column].isNumber ? line.append(padding).append(part) : line.append(part).append(padding);
    }
    out.append(line, 0, line.find_last_not_of(' ') + 1).append("\n");
  }
}

void drawRule(std::string& out, const Widths& widths) {
  for (std::size_t column = 0; column < widths.size(); ++column) {
    out.append(column == 0 ? "" : "-+-").append(widths[column], '-');
  }
  out += '\n';
}

/// The first of the rows has the names.
std::string drawGrid(const std::vector<Cells>& rows, const Widths& widths, LongText longText) {
  std::string out;
  for (const auto& row : rows) {
    drawRow(out, row, widths, longText);
    if (&row == &rows.front()) {
      drawRule(out, widths);
    }
  }
  return out;
}

std::string drawRecords(std::vector<Cells> rows, std::size_t maxColumns) {
  if (rows.size() == 1) {
    rows.emplace_back(rows.front().size());
  }
  const auto& names = rows.front();
  const auto room = std::max(maxColumns, kDivider.size() + 2) - kDivider.size();
  const auto nameWidth = std::ranges::max(widthsOf({names}, room / 2));
  const Widths widths{nameWidth, std::min(room - nameWidth, std::ranges::max(widthsOf(rows, SIZE_MAX)))};
  std::string out;
  for (std::size_t number = 1; number < rows.size(); ++number) {
    drawRule(out, widths);
    for (std::size_t column = 0; column < names.size(); ++column) {
      auto& cell = rows[number][column];
      // A number far to the right of its name is hard to find.
      if (cell.isNumber && cell.text.size() < widths.back()) {
        cell.text.resize(widths.back(), ' ');
      }
      drawRow(out, {names[column], cell}, widths, LongText::Wraps);
    }
  }
  return out;
}

}  // namespace

std::string drawTable(const std::vector<std::string>& header, const std::vector<std::vector<Cell>>& rows,
                      std::size_t maxColumns) {
  if (header.empty()) {
    return "";
  }
  std::vector<Cells> shown(1);
  for (const auto& name : header) {
    shown.front().push_back({printable(name)});
  }
  for (const auto& row : rows) {
    shown.push_back(printableCells(row, header.size()));
  }
  if (maxColumns == 0) {
    return drawGrid(shown, widthsOf(shown, kWidestPadded), LongText::Overflows);
  }
  auto widths = widthsOf(shown, kNarrowestWrapped);
  if (lineWidth(widths) > maxColumns) {
    return drawRecords(std::move(shown), maxColumns);
  }
  widen(widths, widthsOf(shown, SIZE_MAX), maxColumns - lineWidth(widths));
  return drawGrid(shown, widths, LongText::Wraps);
}

}  // namespace henge::client
