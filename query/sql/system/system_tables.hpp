// The tables of the schemas INFORMATION_SCHEMA and sys, whose rows are made for one statement.
#pragma once

#include "query/sql/catalog.hpp"

namespace henge::sql {

/// The tables that a statement may mean, as far as that is known before its names are resolved.
class NamedTables {
 public:
  NamedTables() = default;
  explicit NamedTables(std::span<const std::vector<std::string>> paths);

  /// In any schema.
  [[nodiscard]] const std::set<std::string>& names() const { return names_; }
  [[nodiscard]] bool has(std::string_view schema, std::string_view table) const;

 private:
  std::set<std::string> names_;
  std::set<std::pair<std::string, std::string>> qualified_;
};

/// Has each system table, without rows, and nothing else.
Catalog catalogOfSystemTables();

/// Collects the rows of one system table.
class SystemRows {
 public:
  SystemRows(Catalog& catalog, std::string_view schema, std::string_view table);

  /// In the order of the table's columns. Those that are left out are null.
  void add(std::initializer_list<std::pair<std::string_view, Value>> cells);
  /// Puts them into the catalog.
  void store();

 private:
  SystemTable& table_;
  std::vector<std::vector<Value>> columns_;
};

/// Makes the rows of those of its tables that are named. For COLUMNS every datasource needs its columns.
void fillInformationSchema(Catalog& catalog, const NamedTables& named);

/// Its number in java.sql.Types.
std::int64_t jdbcTypeOf(const Type& type);

}  // namespace henge::sql
