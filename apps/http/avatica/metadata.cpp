#include "apps/http/avatica/metadata.hpp"

namespace henge::http::avatica {
namespace {

/// A SELECT whose conditions take the client's text as parameters.
class Search {
 public:
  explicit Search(std::string_view select) : text_(std::string(select) + " WHERE TRUE") {}

  Search& equal(std::string_view column, const std::optional<std::string>& value) {
    return value ? add(fmt::format(" AND {} = ?", column), *value) : *this;
  }

  Search& like(std::string_view column, const std::optional<std::string>& pattern) {
    return pattern ? add(fmt::format(R"( AND {} LIKE ? ESCAPE '\')", column), *pattern) : *this;
  }

  Search& among(std::string_view column, const std::optional<std::vector<std::string>>& values) {
    if (values) {
      text_ += " AND (FALSE";
      for (const auto& value : *values) {
        add(fmt::format(" OR {} = ?", column), value);
      }
      text_ += ")";
    }
    return *this;
  }

  [[nodiscard]] sql::Request orderedBy(std::string_view columns) const {
    return {.text = fmt::format("{} ORDER BY {}", text_, columns), .parameters = parameters_};
  }

 private:
  Search& add(std::string_view condition, const std::string& value) {
    text_ += condition;
    parameters_.push_back({{sql::TypeKind::Varchar}, value});
    return *this;
  }

  std::string text_;
  std::vector<sql::Parameter> parameters_;
};

}  // namespace

sql::Request catalogsQuery(const CatalogSearch& /*search*/) {
  return Search("SELECT DISTINCT CATALOG_NAME AS TABLE_CAT FROM INFORMATION_SCHEMA.SCHEMATA")
      .orderedBy("TABLE_CAT");
}

sql::Request schemasQuery(const CatalogSearch& search) {
  return Search(
             "SELECT SCHEMA_NAME AS TABLE_SCHEM, CATALOG_NAME AS TABLE_CATALOG"
             " FROM INFORMATION_SCHEMA.SCHEMATA")
      .equal("CATALOG_NAME", search.catalog)
      .like("SCHEMA_NAME", search.schemaPattern)
      .orderedBy("TABLE_CATALOG, TABLE_SCHEM");
}

sql::Request tablesQuery(const CatalogSearch& search) {
  return Search(R"(
      SELECT TABLE_CATALOG AS TABLE_CAT, TABLE_SCHEMA AS TABLE_SCHEM, TABLE_NAME, TABLE_TYPE,
             CAST(NULL AS VARCHAR) AS REMARKS, CAST(NULL AS VARCHAR) AS TYPE_CAT,
             CAST(NULL AS VARCHAR) AS TYPE_SCHEM, CAST(NULL AS VARCHAR) AS TYPE_NAME,
             CAST(NULL AS VARCHAR) AS SELF_REFERENCING_COL_NAME, CAST(NULL AS VARCHAR) AS REF_GENERATION
      FROM INFORMATION_SCHEMA.TABLES)")
      .equal("TABLE_CATALOG", search.catalog)
      .like("TABLE_SCHEMA", search.schemaPattern)
      .like("TABLE_NAME", search.tablePattern)
      .among("TABLE_TYPE", search.tableTypes)
      .orderedBy("TABLE_TYPE, TABLE_CAT, TABLE_SCHEM, TABLE_NAME");
}

sql::Request tableTypesQuery(const CatalogSearch& /*search*/) {
  // Tools ask for the tables of these types, so TABLE is listed even before there is one.
  return Search("SELECT TABLE_TYPE FROM (VALUES ('SYSTEM_TABLE'), ('TABLE')) AS t (TABLE_TYPE)")
      .orderedBy("TABLE_TYPE");
}

sql::Request columnsQuery(const CatalogSearch& search) {
  return Search(R"(
      SELECT TABLE_CATALOG AS TABLE_CAT, TABLE_SCHEMA AS TABLE_SCHEM, TABLE_NAME, COLUMN_NAME,
             CAST(JDBC_TYPE AS INTEGER) AS DATA_TYPE, DATA_TYPE AS TYPE_NAME, -1 AS COLUMN_SIZE,
             -1 AS BUFFER_LENGTH, -1 AS DECIMAL_DIGITS, -1 AS NUM_PREC_RADIX,
             CASE IS_NULLABLE WHEN 'YES' THEN 1 ELSE 0 END AS NULLABLE, CAST(NULL AS VARCHAR) AS REMARKS,
             COLUMN_DEFAULT AS COLUMN_DEF, -1 AS SQL_DATA_TYPE, -1 AS SQL_DATETIME_SUB,
             -1 AS CHAR_OCTET_LENGTH, CAST(ORDINAL_POSITION AS INTEGER) AS ORDINAL_POSITION, IS_NULLABLE,
             CAST(NULL AS VARCHAR) AS SCOPE_CATALOG, CAST(NULL AS VARCHAR) AS SCOPE_SCHEMA,
             CAST(NULL AS VARCHAR) AS SCOPE_TABLE, -1 AS SOURCE_DATA_TYPE, 'NO' AS IS_AUTOINCREMENT,
             'NO' AS IS_GENERATEDCOLUMN
      FROM INFORMATION_SCHEMA.COLUMNS)")
      .equal("TABLE_CATALOG", search.catalog)
      .like("TABLE_SCHEMA", search.schemaPattern)
      .like("TABLE_NAME", search.tablePattern)
      .like("COLUMN_NAME", search.columnPattern)
      .orderedBy("TABLE_CAT, TABLE_SCHEM, TABLE_NAME, ORDINAL_POSITION");
}

sql::Request typeInfoQuery(const CatalogSearch& /*search*/) {
  return Search(R"(
      SELECT name AS TYPE_NAME, code AS DATA_TYPE, digits AS "PRECISION", opening AS LITERAL_PREFIX,
             closing AS LITERAL_SUFFIX, CAST(NULL AS VARCHAR) AS CREATE_PARAMS, 1 AS NULLABLE,
             name = 'VARCHAR' AS CASE_SENSITIVE, CASE name WHEN 'VARCHAR' THEN 3 ELSE 2 END AS SEARCHABLE,
             FALSE AS UNSIGNED_ATTRIBUTE, FALSE AS FIXED_PREC_SCALE, FALSE AS AUTO_INCREMENT,
             name AS LOCAL_TYPE_NAME, 0 AS MINIMUM_SCALE,
             CASE name WHEN 'TIMESTAMP' THEN 3 ELSE 0 END AS MAXIMUM_SCALE,
             CAST(NULL AS INTEGER) AS SQL_DATA_TYPE, CAST(NULL AS INTEGER) AS SQL_DATETIME_SUB,
             10 AS NUM_PREC_RADIX
      FROM (VALUES ('BIGINT', -5, 19, NULL, NULL), ('DECIMAL', 3, 15, NULL, NULL),
                   ('INTEGER', 4, 10, NULL, NULL), ('FLOAT', 6, 7, NULL, NULL),
                   ('DOUBLE', 8, 15, NULL, NULL), ('VARCHAR', 12, NULL, '''', ''''),
                   ('BOOLEAN', 16, 1, NULL, NULL), ('DATE', 91, 10, 'DATE ''', ''''),
                   ('TIMESTAMP', 93, 23, 'TIMESTAMP ''', ''''), ('ARRAY', 2003, NULL, 'ARRAY[', ']'))
           AS t (name, code, digits, opening, closing))")
      .orderedBy("DATA_TYPE");
}

}  // namespace henge::http::avatica
