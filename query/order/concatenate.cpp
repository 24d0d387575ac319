#include "query/order/concatenate.hpp"

#include <set>

#include "query/expression/cast.hpp"
#include "segment/dictionary_order.hpp"

namespace henge {
namespace {

/// Gives all parts the ids of one dictionary, and returns it.
DictionaryPtr unifyIds(std::span<Vector> parts, std::vector<DictionaryPtr> dictionaries) {
  if (std::ranges::count(dictionaries, dictionaries.front()) == std::ssize(dictionaries)) {
    return dictionaries.front();
  }
  for (std::size_t at = 0; at < parts.size(); ++at) {
    if (parts[at].ids.size() + 1 < dictionaries[at]->size()) {
      dictionaries[at] = trimDictionary(dictionaries[at], parts[at].ids);
    }
  }
  const auto merged = mergeDictionaries(dictionaries);
  for (std::size_t at = 0; at < parts.size(); ++at) {
    remapIds(parts[at].ids, merged.maps[at]);
  }
  return merged.dictionary;
}

}  // namespace

bool isOnlyNullText(const Column& column) {
  return column.type() == ValueType::String && column.dictionary()->size() == 1;
}

ColumnPtr conformColumn(ColumnPtr column, ValueType type) {
  return isOnlyNullText(*column) ? constantColumn({}, type, column->rows())
                                 : castColumn(std::move(column), type);
}

std::vector<std::string> columnNames(std::span<const Table> tables) {
  std::vector<std::string> names;
  std::set<std::string_view> seen;
  for (const auto& table : tables) {
    for (const auto& [name, column] : table.columns) {
      if (seen.insert(name).second) {
        names.push_back(name);
      }
    }
  }
  return names;
}

ColumnPtr concatenateColumn(std::span<const Table> tables, std::string_view name) {
  std::vector<ColumnPtr> columns;
  std::optional<ValueType> common;
  std::size_t rows = 0;
  for (const auto& table : tables) {
    const auto& column = columns.emplace_back(table.find(name));
    if (column && !isOnlyNullText(*column)) {
      common = commonType(common.value_or(column->type()), column->type());
    }
    rows += table.rows;
  }
  if (!common) {
    return constantColumn({}, ValueType::String, rows);
  }

  std::vector<Vector> parts;
  std::vector<DictionaryPtr> dictionaries;
  for (std::size_t at = 0; at < tables.size(); ++at) {
    const auto column =
        columns[at] ? conformColumn(columns[at], *common) : constantColumn({}, *common, tables[at].rows);
    parts.push_back(column->readAll());
    dictionaries.push_back(column->dictionary());
  }
  auto dictionary = isNumeric(*common) ? nullptr : unifyIds(parts, std::move(dictionaries));
  auto values = std::move(parts.front());
  values.withValues([&](auto array) { (values.*array).reserve(rows); });
  for (auto& part : std::span(parts).subspan(1)) {
    values.append(std::exchange(part, {}));
  }
  return makeColumn(std::move(values), std::move(dictionary));
}

Table concatenate(std::span<const Table> tables) {
  if (tables.size() == 1) {
    return tables.front();
  }
  Table joined;
  for (const auto& table : tables) {
    joined.rows += table.rows;
  }
  for (const auto& name : columnNames(tables)) {
    joined.columns.push_back({name, concatenateColumn(tables, name)});
  }
  return joined;
}

}  // namespace henge
