#include "query/native/writers/cells.hpp"

#include "base/array.hpp"
#include "query/aggregators/sketches/data_sketches.hpp"
#include "query/expression/functions.hpp"

namespace henge::native {

Cells::Cells(const Table& table, const std::vector<std::string>& names) {
  for (const auto& name : names) {
    const auto column = bindExpr(Expr::column(name), table);
    columns_.push_back({name, column->readAll(), column->dictionary()});
  }
}

void Cells::writeMembers(JsonWriter& out, std::size_t row) const {
  for (const auto& column : columns_) {
    column.writeCell(out.key(column.name), row);
  }
}

void Cells::writeItems(JsonWriter& out, std::size_t row) const {
  for (const auto& column : columns_) {
    column.writeCell(out, row);
  }
}

void Cells::Decoded::writeValue(JsonWriter& out, std::size_t at) const {
  if (values.isNullAt(at)) {
    out.null();
  } else if (values.type == ValueType::Long) {
    out.integer(values.longs[at]);
  } else if (isFloating(values.type)) {
    out.floating(values.doubles[at], values.type);
  } else if (const auto bytes = (*dictionary)[values.ids[at]]; values.type == ValueType::String) {
    out.text(bytes);
  } else if (values.type == ValueType::Json) {
    out.token(bytes);
  } else if (values.type == ValueType::State) {
    out.text(exportState(bytes));
  } else {
    out.values(decodeArray(bytes, elementTypeOf(values.type)));
  }
}

void Cells::Decoded::writeCell(JsonWriter& out, std::size_t row) const {
  const Range cell{values.rowStart(row), values.rowStart(row + 1)};
  if (cell.size() == 1) {
    writeValue(out, cell.begin);
    return;
  }
  out.beginArray();
  for (auto at = cell.begin; at < cell.end; ++at) {
    writeValue(out, at);
  }
  out.endArray();
}

}  // namespace henge::native
