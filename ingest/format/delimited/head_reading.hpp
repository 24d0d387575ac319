// The shape of a table's first rows, from which its header is found.
#pragma once

#include <algorithm>
#include <map>

#include "ingest/format/delimited/table_layout.hpp"

namespace henge {

/// A row that is not blank, near the start of a file.
struct HeadRow {
  /// Where it starts and ends in the head.
  std::size_t start;
  std::size_t end;
  std::size_t cells;
  std::size_t usedCells;
  std::size_t filledCells;
  /// It has the time field's name, or else all the names in `columns`.
  bool isHeader;
};

/// The start of a file as one dialect splits it.
struct HeadReading {
  Dialect dialect;
  std::vector<HeadRow> rows{};

  /// The commonest count among the rows from `first` on; of two, the first by `Order`.
  template <class Order = std::greater<>>
  [[nodiscard]] std::size_t usual(std::size_t HeadRow::* count, std::size_t first = 0) const {
    std::map<std::size_t, std::size_t, Order> times;
    for (const auto& row : std::span(rows).subspan(first)) {
      ++times[row.*count];
    }
    const auto best = std::ranges::max_element(times, {}, [](const auto& entry) { return entry.second; });
    return best == times.end() ? 0 : best->first;
  }

  /// Whether most of the rows after it fill cells that it has no name for.
  [[nodiscard]] bool isTooShortForHeader(std::size_t index) const {
    const auto below = std::span(rows).subspan(index + 1);
    const auto isLonger = [&](const HeadRow& row) { return row.usedCells > rows[index].cells; };
    return 2 * std::ranges::count_if(below, isLonger) > std::ssize(below);
  }

  /// Only titles may come before a header: rows with fewer cells filled than it has.
  [[nodiscard]] std::optional<std::size_t> findHeader() const {
    std::size_t fullest = 0;
    for (std::size_t at = 0; at < rows.size(); fullest = std::max(fullest, rows[at++].filledCells)) {
      if (rows[at].isHeader && rows[at].filledCells > fullest && !isTooShortForHeader(at)) {
        return at;
      }
    }
    return std::nullopt;
  }
};

}  // namespace henge
