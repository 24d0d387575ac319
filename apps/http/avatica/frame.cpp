#include "apps/http/avatica/frame.hpp"

#include <cmath>
#include <numeric>

#include "base/json_writer.hpp"
#include "query/engine/execution.hpp"
#include "query/native/writers/row_size.hpp"
#include "query/sql/writers/output_cells.hpp"

namespace henge::http::avatica {
namespace {

void writeFloating(JsonWriter& out, double value, sql::TypeKind kind) {
  if (std::isinf(value)) {
    // The driver's getDouble() takes no text, but rounds a number this large to infinity.
    out.token(value > 0 ? "1E+999" : "-1E+999");
  } else {
    out.floating(value, kind == sql::TypeKind::Float ? ValueType::Float : ValueType::Double);
  }
}

/// A time travels as what a clock in the query's zone shows, and the driver reads that in its own calendar.
void writeLong(JsonWriter& out, std::int64_t value, sql::TypeKind kind, const TimeZone& zone) {
  if (kind == sql::TypeKind::Boolean) {
    out.flag(value != 0);
  } else if (isTime(kind)) {
    std::int64_t local = 0;
    if (__builtin_add_overflow(value, zone.offsetAt(fromMillis(value)).count(), &local)) {
      fail(ErrorKind::InvalidInput, "A time is out of range: {} milliseconds", value);
    }
    out.integer(kind == sql::TypeKind::Date ? floorDivide(local, kDay.count()) : local);
  } else {
    out.integer(value);
  }
}

void writeScalar(JsonWriter& out, const Value& value, sql::TypeKind kind, const TimeZone& zone) {
  if (const auto* whole = std::get_if<std::int64_t>(&value)) {
    writeLong(out, *whole, kind, zone);
  } else if (const auto* floating = std::get_if<double>(&value)) {
    writeFloating(out, *floating, kind);
  } else {
    out.value(value);
  }
}

void writeRow(JsonWriter& out, const std::vector<sql::OutputCells>& columns, std::size_t row,
              const RowFormat& format) {
  out.beginArray();
  for (std::size_t column = 0; column < columns.size(); ++column) {
    native::checkRowBytes(out.size());
    const auto& type = format.outputs[column].field.type;
    const auto value = columns[column].at(row);
    if (type.kind != sql::TypeKind::Array || isNull(value)) {
      writeScalar(out, value, type.kind, format.zone);
      continue;
    }
    out.beginArray();
    for (const auto& element : columns[column].elementsAt(row)) {
      writeScalar(out, element, type.element, format.zone);
    }
    out.endArray();
  }
  out.endArray();
}

std::vector<sql::OutputCells> cellsOf(const TableSlice& slice, const RowFormat& format) {
  std::vector<std::uint32_t> picked(slice.rows);
  std::iota(picked.begin(), picked.end(), static_cast<std::uint32_t>(slice.first));
  const auto table = slice.table.take(picked);
  std::vector<sql::OutputCells> columns;
  columns.reserve(format.outputs.size());
  for (const auto& output : format.outputs) {
    columns.emplace_back(table, output);
  }
  return columns;
}

}  // namespace

WrittenRows writeRows(const std::vector<TableSlice>& slices, const RowFormat& format) {
  JsonWriter out;
  out.beginArray();
  std::size_t written = 0;
  for (auto slice = slices.begin(); slice != slices.end() && out.size() < kChunkBytes; ++slice) {
    const auto columns = cellsOf(*slice, format);
    for (std::size_t row = 0; row < slice->rows && out.size() < kChunkBytes; ++row, ++written) {
      writeRow(out, columns, row, format);
    }
  }
  return {out.endArray().take(), written};
}

std::string frameOf(std::uint64_t offset, const WrittenRows& rows, bool done) {
  JsonWriter out;
  out.beginObject().key("offset").count(offset).key("done").flag(done).key("rows").token(rows.json);
  return out.endObject().take();
}

}  // namespace henge::http::avatica
