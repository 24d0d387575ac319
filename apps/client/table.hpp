// Lays rows out for a person to read.
#pragma once

#include <string>
#include <vector>

namespace henge::client {

struct Cell {
  std::string text;
  bool isNumber = false;
};

/// Makes all text printable. To stay within `maxColumns`, unless that is zero, it wraps long texts, or else
/// puts one record under another. A number is never cut, and nothing is left out.
std::string drawTable(const std::vector<std::string>& header, const std::vector<std::vector<Cell>>& rows,
                      std::size_t maxColumns);

}  // namespace henge::client
