#include "apps/http/avatica/signature.hpp"

#include "base/json_writer.hpp"
#include "query/sql/system/system_tables.hpp"

namespace henge::http::avatica {
namespace {

struct JavaForm {
  /// How Avatica's driver holds a value.
  std::string_view rep;
  std::string_view javaClass;
  int precision = 0;
  int displaySize = 0;
};

/// The driver has no reader for the types of a bare NULL and of an interval.
sql::Type readableTypeOf(const sql::Type& type) {
  using enum sql::TypeKind;
  if (type.kind == DayInterval || type.kind == MonthInterval) {
    return {Bigint};
  }
  return type.kind == Null ? sql::Type{Varchar} : type;
}

JavaForm javaFormOf(sql::TypeKind kind) {
  using enum sql::TypeKind;
  switch (kind) {
    case Boolean:
      return {"BOOLEAN", "java.lang.Boolean", 1, 5};
    case Integer:
      return {"NUMBER", "java.lang.Integer", 10, 11};
    case Bigint:
      return {"NUMBER", "java.lang.Long", 19, 20};
    case Decimal:
      return {"NUMBER", "java.math.BigDecimal", 15, 24};
    case Float:
      return {"NUMBER", "java.lang.Double", 7, 15};
    case Double:
      return {"NUMBER", "java.lang.Double", 15, 24};
    case Date:
      return {"NUMBER", "java.sql.Date", 10, 10};
    case Timestamp:
      // The driver prints as many digits of the second's fraction as the precision says.
      return {"NUMBER", "java.sql.Timestamp", 3, 23};
    case Array:
      return {"ARRAY", "java.sql.Array", -1, -1};
    case Complex:
      return {"OBJECT", "java.lang.Object", -1, -1};
    default:
      return {"STRING", "java.lang.String", -1, -1};
  }
}

void writeType(JsonWriter& out, const sql::Type& type) {
  const auto java = javaFormOf(type.kind);
  const bool isArray = type.kind == sql::TypeKind::Array;
  out.beginObject().key("type").text(isArray ? "array" : "scalar");
  out.key("id").integer(jdbcTypeOf(type)).key("name").text(nameOf(type)).key("rep").text(java.rep);
  if (isArray) {
    // Old drivers round the elements of a DECIMAL array to whole numbers, or fail to.
    const bool isDecimal = type.element == sql::TypeKind::Decimal;
    writeType(out.key("component"), readableTypeOf({isDecimal ? sql::TypeKind::Double : type.element}));
  }
  out.endObject();
}

void writeColumn(JsonWriter& out, std::size_t ordinal, const sql::Field& field) {
  const auto java = javaFormOf(field.type.kind);
  out.beginObject().key("ordinal").count(ordinal);
  out.key("label").text(field.name).key("columnName").text(field.name);
  out.key("catalogName").text("").key("schemaName").text("").key("tableName").text("");
  out.key("nullable").integer(1).key("signed").flag(isNumber(field.type.kind));
  out.key("caseSensitive").flag(true).key("searchable").flag(true).key("readOnly").flag(true);
  out.key("precision").integer(java.precision).key("displaySize").integer(java.displaySize);
  out.key("columnClassName").text(java.javaClass);
  writeType(out.key("type"), field.type);
  out.endObject();
}

void writeParameter(JsonWriter& out, std::size_t ordinal, const sql::Type& type) {
  const auto java = javaFormOf(type.kind);
  out.beginObject().key("name").text(fmt::format("?{}", ordinal)).key("signed").flag(isNumber(type.kind));
  out.key("precision").integer(java.precision).key("parameterType").integer(jdbcTypeOf(type));
  out.key("typeName").text(nameOf(type)).key("className").text(java.javaClass).endObject();
}

}  // namespace

std::string signatureOf(std::string_view text, const sql::PlannedQuery& query) {
  JsonWriter out;
  out.beginObject().key("sql").text(text).key("statementType").text("SELECT");
  out.key("cursorFactory").beginObject().key("style").text("LIST").endObject();
  out.key("columns").beginArray();
  for (std::size_t ordinal = 0; ordinal < query.outputs.size(); ++ordinal) {
    const auto& [name, type] = query.outputs[ordinal].field;
    writeColumn(out, ordinal, {name, readableTypeOf(type)});
  }
  out.endArray().key("parameters").beginArray();
  for (std::size_t ordinal = 0; ordinal < query.parameterTypes.size(); ++ordinal) {
    writeParameter(out, ordinal, readableTypeOf(query.parameterTypes[ordinal]));
  }
  return out.endArray().endObject().take();
}

}  // namespace henge::http::avatica
