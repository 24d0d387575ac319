#include "ingest/sql/sql_spec.hpp"

#include "query/sql/request/posted_query.hpp"
#include "query/sql/syntax/secrets.hpp"

namespace henge {
namespace {

void writeSchema(JsonWriter& out, const Schema& schema) {
  out.beginArray();
  for (const auto& column : schema) {
    out.beginObject().key("name").text(column.name).key("type");
    out.text(column.type == ValueType::State ? fmt::format("COMPLEX<{}>", column.complexName)
                                             : std::string(typeName(column.type)));
    out.endObject();
  }
  out.endArray();
}

Schema readSchema(const JsonField& field) {
  Schema schema;
  for (const auto& column : field.items()) {
    const auto type = sql::typeNamed(column["type"].text());
    if (!type) {
      column["type"].reject("is no type");
    }
    schema.push_back({column["name"].text(), sql::valueTypeOf(*type), type->complexName});
  }
  return schema;
}

}  // namespace

std::vector<sql::StoredField> sqlFieldsOf(const Schema& schema) {
  std::vector<sql::StoredField> fields;
  for (const auto& column : schema) {
    const auto type = column.name == kTimeColumn ? sql::Type{sql::TypeKind::Timestamp}
                                                 : sql::typeOfStored(column.type, column.complexName);
    fields.push_back({column.name, type, column.isMixed});
  }
  return fields;
}

sql::Catalog SqlSpec::catalog() const {
  sql::Catalog catalog{.lookups = {lookups.begin(), lookups.end()}};
  for (const auto& [name, schema] : schemas) {
    catalog.datasources[name] = sqlFieldsOf(schema);
  }
  return catalog;
}

std::string writeSqlSpec(const SqlSpec& spec, const TaskId& id) {
  JsonWriter out;
  out.beginObject().key("type").text(kSqlTaskType).key("id").text(id.value);
  sql::writeRequest(out, spec.request);
  out.key("submitted").integer(toMillis(spec.submitted)).key("schemas").beginObject();
  for (const auto& [name, schema] : spec.schemas) {
    writeSchema(out.key(name), schema);
  }
  out.endObject().key("lookups").texts(spec.lookups);
  return out.endObject().take();
}

SqlSpec readSqlSpec(const JsonField& root) {
  if (!root["submitted"].present()) {
    root["type"].reject("[query_controller] is made by /druid/v2/sql/task; post the statement there");
  }
  SqlSpec spec{.request = sql::readRequest(root),
               .submitted = fromMillis(root["submitted"].integer(0)),
               .lookups = root["lookups"].texts()};
  for (const auto& name : root["schemas"].keys()) {
    spec.schemas[name] = readSchema(root["schemas"][name]);
  }
  return spec;
}

bool isSqlSpec(std::string_view json) {
  return lowerCase(JsonDocument(json).root()["type"].textOr("")) == kSqlTaskType;
}

std::string sqlSpecWithoutSecrets(std::string_view json) {
  const JsonDocument document(json);
  auto spec = readSqlSpec(document.root());
  sql::maskSecrets(spec.request);
  return writeSqlSpec(spec, {document.root()["id"].textOr("")});
}

}  // namespace henge
