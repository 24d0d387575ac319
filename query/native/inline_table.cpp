#include "base/array.hpp"
#include "base/text.hpp"
#include "query/native/common_fields.hpp"
#include "query/native/datasource_parser.hpp"

namespace henge::native {
namespace {

constexpr std::size_t kMaxInlineColumns = 4096;

std::vector<JsonField> valuesInCell(const JsonField& cell) {
  return cell.isArray() ? cell.items() : std::vector{cell};
}

/// The narrowest type that holds every value. Lists are arrays.
ValueType inferType(std::span<const JsonField> cells) {
  std::optional<ValueType> type;
  for (const auto& cell : cells) {
    for (const auto& item : valuesInCell(cell)) {
      static constexpr std::array kTypes{ValueType::Long, ValueType::Double, ValueType::String};
      if (const auto value = item.scalar(); !isNull(value)) {
        type = std::max(type.value_or(ValueType::Long), kTypes.at(value.index() - 1));
      }
    }
  }
  const auto element = type.value_or(ValueType::String);
  return std::ranges::any_of(cells, &JsonField::isArray) ? arrayTypeOf(element) : element;
}

Value readInlineValue(const JsonField& item, ValueType type) {
  auto value = convert(item.scalar(), type);
  if (isNull(value) && item.present()) {
    item.reject(fmt::format("[{}] is not a {}", excerpt(item.text()), typeName(type)));
  }
  return value;
}

ColumnPtr readInlineColumn(std::span<const JsonField> cells, ValueType type) {
  std::vector<Value> values;
  Buffer<std::uint32_t> rowEnds;
  for (const auto& cell : cells) {
    std::vector<Value> items;
    for (const auto& item : isNumeric(type) ? std::vector{cell} : valuesInCell(cell)) {
      items.push_back(readInlineValue(item, isArray(type) ? elementTypeOf(type) : type));
    }
    if (isArray(type) && cell.present()) {
      items = {encodeArray(items, elementTypeOf(type))};
    }
    items.resize(std::max<std::size_t>(items.size(), 1));
    std::ranges::move(items, std::back_inserter(values));
    rowEnds.push_back(static_cast<std::uint32_t>(values.size()));
  }
  const auto flat = columnOfValues(values, type);
  auto vector = flat->readAll();
  vector.rowEnds = std::move(rowEnds);
  return makeColumn(std::move(vector), flat->dictionary());
}

}  // namespace

Table readInlineTable(const JsonField& field) {
  const auto names = field["columnNames"].required().texts();
  const auto types = field["columnTypes"].items();
  if (names.size() > kMaxInlineColumns) {
    field["columnNames"].reject(fmt::format("may list at most {} columns", kMaxInlineColumns));
  }
  if (!types.empty() && types.size() != names.size()) {
    field["columnTypes"].reject("must be as long as columnNames");
  }
  Table table;
  std::vector<std::vector<JsonField>> columns(names.size());
  for (const auto& row : field["rows"].required().items()) {
    auto cells = row.items();
    if (cells.size() != names.size()) {
      row.reject(
          fmt::format("has {}, but there are {} columnNames", counted(cells.size(), "value"), names.size()));
    }
    for (std::size_t at = 0; at < names.size(); ++at) {
      columns[at].push_back(std::move(cells[at]));
    }
    ++table.rows;
  }
  for (std::size_t at = 0; at < names.size(); ++at) {
    if (table.find(names[at])) {
      field["columnNames"].reject(fmt::format("lists [{}] twice", excerpt(names[at])));
    }
    const bool isGiven = !types.empty() && types[at].present();
    const auto type = isGiven ? readValueType(types[at]) : inferType(columns[at]);
    table.set(names[at], readInlineColumn(columns[at], names[at] == kTimeColumn ? ValueType::Long : type));
  }
  return table;
}

}  // namespace henge::native
