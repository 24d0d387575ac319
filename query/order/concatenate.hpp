// Joins tables end to end, whatever their schemas.
#pragma once

#include "segment/table.hpp"

namespace henge {

/// A column that a table lacks is read as null text, which says nothing of its type in other tables.
bool isOnlyNullText(const Column& column);

/// As castColumn, but a column that is only null text becomes nulls of any type.
ColumnPtr conformColumn(ColumnPtr column, ValueType type);

/// Every column name, in order of first appearance.
std::vector<std::string> columnNames(std::span<const Table> tables);

/// Null where a table lacks it, and of the common type where they differ. Sorted dictionaries stay sorted.
ColumnPtr concatenateColumn(std::span<const Table> tables, std::string_view name);

Table concatenate(std::span<const Table> tables);

}  // namespace henge
