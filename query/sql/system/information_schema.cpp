// The rows of INFORMATION_SCHEMA, which describe the rest of the catalog.
#include "query/sql/functions/functions.hpp"
#include "query/sql/system/system_tables.hpp"

namespace henge::sql {
namespace {

constexpr const char* kCatalogName = "druid";

struct ListedTable {
  std::string schema;
  std::string name;
  std::vector<Field> fields{};
};

Value yesOrNo(bool yes) {
  return yes ? "YES" : "NO";
}

std::vector<ListedTable> tablesOf(const Catalog& catalog) {
  std::vector<ListedTable> tables;
  for (const auto& [name, stored] : catalog.datasources) {
    auto& table = tables.emplace_back(ListedTable{std::string(kDatasourceSchema), name});
    for (const auto& field : stored) {
      table.fields.push_back({field.name, field.type});
    }
  }
  for (const auto& name : catalog.lookups) {
    tables.push_back(
        {std::string(kLookupSchema), name, {{"k", {TypeKind::Varchar}}, {"v", {TypeKind::Varchar}}}});
  }
  for (const auto& [schema, members] : catalog.system) {
    for (const auto& [name, table] : members) {
      tables.push_back({schema, name, table.fields});
    }
  }
  return tables;
}

void addSchemata(SystemRows& rows, const Catalog& /*catalog*/) {
  for (const auto schema : {kDatasourceSchema, kLookupSchema, kInformationSchema, kSystemSchema}) {
    rows.add({{"CATALOG_NAME", kCatalogName}, {"SCHEMA_NAME", std::string(schema)}});
  }
}

void addTables(SystemRows& rows, const Catalog& catalog) {
  for (const auto& table : tablesOf(catalog)) {
    const auto isLookup = yesOrNo(table.schema == kLookupSchema);
    rows.add({{"TABLE_CATALOG", kCatalogName},
              {"TABLE_SCHEMA", table.schema},
              {"TABLE_NAME", table.name},
              {"TABLE_TYPE", catalog.system.contains(table.schema) ? "SYSTEM_TABLE" : "TABLE"},
              {"IS_JOINABLE", isLookup},
              {"IS_BROADCAST", isLookup}});
  }
}

void addColumns(SystemRows& rows, const Catalog& catalog) {
  for (const auto& table : tablesOf(catalog)) {
    std::int64_t position = 0;
    for (const auto& [name, type] : table.fields) {
      const auto only = [](bool applies, const Value& value) { return applies ? value : Value(); };
      const bool isWhole = type.kind == TypeKind::Bigint;
      rows.add({{"TABLE_CATALOG", kCatalogName},
                {"TABLE_SCHEMA", table.schema},
                {"TABLE_NAME", table.name},
                {"COLUMN_NAME", name},
                {"ORDINAL_POSITION", ++position},
                {"COLUMN_DEFAULT", ""},
                {"IS_NULLABLE", yesOrNo(name != kTimeColumn)},
                {"DATA_TYPE", nameOf(type)},
                {"NUMERIC_PRECISION", only(isNumber(type.kind), isWhole ? 19 : 15)},
                {"NUMERIC_PRECISION_RADIX", only(isNumber(type.kind), 10)},
                {"NUMERIC_SCALE", only(isWhole, 0)},
                {"DATETIME_PRECISION", only(isTime(type.kind), 3)},
                {"CHARACTER_SET_NAME", only(type.kind == TypeKind::Varchar, "UTF-8")},
                {"JDBC_TYPE", jdbcTypeOf(type)}});
    }
  }
}

void addRoutines(SystemRows& rows, const Catalog& /*catalog*/) {
  for (const auto name : functionNames()) {
    rows.add({{"ROUTINE_CATALOG", kCatalogName},
              {"ROUTINE_SCHEMA", std::string(kInformationSchema)},
              {"ROUTINE_NAME", std::string(name)},
              {"ROUTINE_TYPE", "FUNCTION"},
              {"IS_AGGREGATOR", yesOrNo(isAggregateFunction(name))}});
  }
}

}  // namespace

void fillInformationSchema(Catalog& catalog, const NamedTables& named) {
  for (const auto& [name, addRows] : {std::pair{"SCHEMATA", &addSchemata},
                                      {"TABLES", &addTables},
                                      {"COLUMNS", &addColumns},
                                      {"ROUTINES", &addRoutines}}) {
    if (named.has(kInformationSchema, name)) {
      SystemRows rows(catalog, kInformationSchema, name);
      addRows(rows, catalog);
      rows.store();
    }
  }
}

std::int64_t jdbcTypeOf(const Type& type) {
  using enum TypeKind;
  static const std::map<TypeKind, std::int64_t> kNumbers{
      {Null, 0},   {Boolean, 16}, {Integer, 4}, {Bigint, -5},    {Decimal, 3}, {Float, 6},
      {Double, 8}, {Varchar, 12}, {Date, 91},   {Timestamp, 93}, {Array, 2003}};
  constexpr std::int64_t kOther = 1111;
  const auto number = kNumbers.find(type.kind);
  return number == kNumbers.end() ? kOther : number->second;
}

}  // namespace henge::sql
