#include "query/sql/writers/output_cells.hpp"

#include "base/array.hpp"
#include "base/calendar.hpp"
#include "base/json_writer.hpp"
#include "query/aggregators/sketches/data_sketches.hpp"
#include "query/expression/cast.hpp"

namespace henge::sql {
namespace {

/// textOf(row) gives null or a text.
template <class TextOf>
ColumnPtr columnOfTexts(std::size_t rows, TextOf textOf) {
  DictionaryBuilder dictionary;
  Vector texts{.type = ValueType::String, .ids = Buffer<std::uint32_t>(rows, kNullId)};
  for (std::size_t row = 0; row < rows; ++row) {
    if (const std::optional<std::string> text = textOf(row)) {
      texts.ids[row] = dictionary.intern(*text);
    }
  }
  return makeColumn(std::move(texts), dictionary.snapshot());
}

ColumnPtr complexAsText(const Column& column) {
  const auto values = column.readAll();
  const auto dictionary = column.dictionary();
  return columnOfTexts(column.rows(), [&](std::size_t row) -> std::optional<std::string> {
    if (values.isNullAt(row)) {
      return std::nullopt;
    }
    const auto bytes = (*dictionary)[values.ids[row]];
    return values.type == ValueType::Json ? std::string(bytes) : '"' + exportState(bytes) + '"';
  });
}

ColumnPtr severalTextsAsJson(const Column& column) {
  const auto values = column.readAll();
  const auto dictionary = column.dictionary();
  return columnOfTexts(column.rows(), [&](std::size_t row) -> std::optional<std::string> {
    const Range cell{values.rowStart(row), values.rowStart(row + 1)};
    if (cell.size() == 1) {
      return values.isNullAt(cell.begin) ? std::nullopt
                                         : std::optional(std::string((*dictionary)[values.ids[cell.begin]]));
    }
    JsonWriter out;
    out.beginArray();
    for (auto at = cell.begin; at < cell.end; ++at) {
      values.isNullAt(at) ? out.null() : out.text((*dictionary)[values.ids[at]]);
    }
    return out.endArray().take();
  });
}

/// Several numbers are no number, as in Druid.
ColumnPtr severalNumbersAsNull(const Column& column) {
  const auto values = column.readAll();
  Buffer<std::uint32_t> firsts(column.rows());
  Buffer<std::uint8_t> nulls(column.rows());
  for (std::size_t row = 0; row < column.rows(); ++row) {
    firsts[row] = values.rowStart(row);
    nulls[row] = values.rowStart(row + 1) - firsts[row] > 1 || values.isNullAt(firsts[row]) ? 1 : 0;
  }
  auto single = values.takeValues(firsts);
  single.nulls = std::move(nulls);
  return makeColumn(std::move(single));
}

/// A zone's offset is still to be added.
void checkTimesFit(const Column& column, const std::string& name) {
  constexpr auto kLatest = INT64_MAX - (2 * kDay.count());
  const auto values = column.readAll();
  for (std::size_t at = 0; at < values.longs.size(); ++at) {
    if ((values.longs[at] > kLatest || values.longs[at] < -kLatest) && !values.isNullAt(at)) {
      fail(ErrorKind::InvalidInput, "Column [{}] has a time that is out of range: {} milliseconds", name,
           values.longs[at]);
    }
  }
}

}  // namespace

ColumnPtr readAsDeclared(ColumnPtr column, const Field& field) {
  const auto type = field.type.kind == TypeKind::Complex ? ValueType::String : valueTypeOf(field.type);
  if (column->type() == ValueType::State || column->type() == ValueType::Json) {
    if (type != ValueType::String) {
      fail(ErrorKind::InvalidInput,
           "Column [{}] holds complex values in some rows, which cannot be read as {}", field.name,
           nameOf(field.type));
    }
    return complexAsText(*column);
  }
  column = castColumn(std::move(column), type);
  if (isTime(field.type.kind)) {
    checkTimesFit(*column, field.name);
  }
  if (!column->shape().multiValue) {
    return column;
  }
  return isNumeric(type) ? severalNumbersAsNull(*column) : severalTextsAsJson(*column);
}

std::string arrayAsJson(std::string_view bytes, ValueType type) {
  return JsonWriter().values(decodeArray(bytes, elementTypeOf(type))).take();
}

OutputCells::OutputCells(const Table& table, const Output& output) {
  const auto stored = table.find(output.column);
  cells_ = expression::Batch::of(
      *readAsDeclared(stored ? stored : constantColumn({}, ValueType::Long, table.rows), output.field));
}

Value OutputCells::at(std::size_t row) const {
  const auto type = cells_.values.type;
  return isArray(type) && !cells_.isNullAt(row) ? Value(arrayAsJson(cells_.textAt(row), type))
                                                : cells_.valueAt(row);
}

std::vector<Value> OutputCells::elementsAt(std::size_t row) const {
  return decodeArray(cells_.textAt(row), elementTypeOf(cells_.values.type));
}

}  // namespace henge::sql
