#include "ingest/format/delimited/column_names.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "base/text.hpp"

namespace henge {

std::string_view bareName(std::string_view name) {
  static constexpr std::array<std::string_view, 13> kBlanks{" ",      "\t",     "\r",     "\n",     "\u00A0",
                                                            "\u2009", "\u200B", "\u200E", "\u200F", "\u202F",
                                                            "\u2060", "\u3000", "\uFEFF"};
  const auto isVisible = [](unsigned char letter) { return letter > ' ' && letter < 0x80; };
  for (std::size_t before = 0; name.size() != before;) {
    before = name.size();
    if (name.empty() || (isVisible(name.front()) && isVisible(name.back()))) {
      break;
    }
    for (const auto blank : kBlanks) {
      name.remove_prefix(name.starts_with(blank) ? blank.size() : 0);
      name.remove_suffix(name.ends_with(blank) ? blank.size() : 0);
    }
  }
  return name;
}

bool isColumnName(std::string_view cell, std::string_view name) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  return std::ranges::equal(bareName(cell), bareName(name), {}, lower, lower);
}

bool isReorderedHeader(std::span<const std::string_view> cells, std::span<const std::string> columns) {
  // This settles nearly every row of data at once.
  if (std::ranges::any_of(cells,
                          [](auto cell) { return !cell.empty() && cell[0] >= '0' && cell[0] <= '9'; })) {
    return false;
  }
  // Searching all the cells of a wide row for each name would take quadratic time.
  constexpr std::size_t kMostCellsSearched = 32;
  std::vector<std::string> sorted;
  if (cells.size() > kMostCellsSearched) {
    sorted.resize(cells.size());
    std::ranges::transform(cells, sorted.begin(), [](auto cell) { return lowerCase(bareName(cell)); });
    std::ranges::sort(sorted);
  }
  std::size_t names = 0;
  bool hasMoved = false;
  for (std::size_t at = 0; at < columns.size(); ++at) {
    const auto isThis = [&](std::string_view cell) { return isColumnName(cell, columns[at]); };
    if (at < cells.size() && isThis(cells[at])) {
      ++names;
    } else if (sorted.empty()
                   ? std::ranges::count_if(cells, isThis) == 1
                   : std::ranges::equal_range(sorted, lowerCase(bareName(columns[at]))).size() == 1) {
      ++names;
      hasMoved = true;
    }
  }
  return hasMoved && names > 1 && 2 * names >= cells.size();
}

}  // namespace henge
