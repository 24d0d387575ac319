// Compares the cells of a row with the names of columns.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace henge {

/// Without the spaces around it, also those that do not break or have no width.
std::string_view bareName(std::string_view name);

/// Whether a cell of a header is that name, but for spaces and the case of its letters.
bool isColumnName(std::string_view cell, std::string_view name);

/// Whether at least half of the cells are names of the columns, and one is not in its column's place.
bool isReorderedHeader(std::span<const std::string_view> cells, std::span<const std::string> columns);

}  // namespace henge
