#include "query/sql/system/system_tables.hpp"

#include <ranges>

#include "base/error.hpp"

namespace henge::sql {
namespace {

/// `columns` are names with a space between them. Each is a VARCHAR, or a BIGINT if it ends in #.
SystemTable tableWith(std::string_view columns) {
  SystemTable table;
  for (const auto word : std::views::split(columns, ' ')) {
    std::string_view name(word.begin(), word.end());
    const bool isWhole = name.ends_with('#');
    name.remove_suffix(isWhole ? 1 : 0);
    table.fields.push_back({std::string(name), {isWhole ? TypeKind::Bigint : TypeKind::Varchar}});
  }
  return table;
}

Catalog defineSystemTables() {
  Catalog catalog;
  catalog.system[std::string(kInformationSchema)] = {
      {"SCHEMATA", tableWith("CATALOG_NAME SCHEMA_NAME SCHEMA_OWNER DEFAULT_CHARACTER_SET_CATALOG "
                             "DEFAULT_CHARACTER_SET_SCHEMA DEFAULT_CHARACTER_SET_NAME SQL_PATH")},
      {"TABLES", tableWith("TABLE_CATALOG TABLE_SCHEMA TABLE_NAME TABLE_TYPE IS_JOINABLE IS_BROADCAST")},
      {"COLUMNS", tableWith("TABLE_CATALOG TABLE_SCHEMA TABLE_NAME COLUMN_NAME ORDINAL_POSITION# "
                            "COLUMN_DEFAULT IS_NULLABLE DATA_TYPE CHARACTER_MAXIMUM_LENGTH "
                            "CHARACTER_OCTET_LENGTH NUMERIC_PRECISION# NUMERIC_PRECISION_RADIX# "
                            "NUMERIC_SCALE# DATETIME_PRECISION# CHARACTER_SET_NAME COLLATION_NAME "
                            "JDBC_TYPE#")},
      {"ROUTINES",
       tableWith("ROUTINE_CATALOG ROUTINE_SCHEMA ROUTINE_NAME ROUTINE_TYPE IS_AGGREGATOR SIGNATURES")}};
  catalog.system[std::string(kSystemSchema)] = {
      {"segments", tableWith("segment_id datasource start end size# version partition_num# num_replicas# "
                             "num_rows# is_active# is_published# is_available# is_realtime# "
                             "is_overshadowed# shard_spec dimensions metrics projections "
                             "last_compaction_state replication_factor#")},
      {"servers", tableWith("server host plaintext_port# tls_port# server_type tier curr_size# max_size# "
                            "storage_size# is_leader# start_time version build_revision labels "
                            "available_processors# total_memory#")},
      {"server_segments", tableWith("server segment_id")},
      {"tasks", tableWith("task_id group_id type datasource created_time queue_insertion_time status "
                          "runner_status duration# location host plaintext_port# tls_port# error_msg")},
      {"supervisors",
       tableWith("supervisor_id datasource state detailed_state healthy# type source suspended# spec")}};
  return catalog;
}

}  // namespace

NamedTables::NamedTables(std::span<const std::vector<std::string>> paths) {
  for (const auto& path : paths) {
    names_.insert(path.back());
    if (path.size() > 1) {
      qualified_.emplace(path[path.size() - 2], path.back());
    }
  }
}

bool NamedTables::has(std::string_view schema, std::string_view table) const {
  return qualified_.contains({std::string(schema), std::string(table)});
}

Catalog catalogOfSystemTables() {
  static const auto kCatalog = defineSystemTables();
  return kCatalog;
}

SystemRows::SystemRows(Catalog& catalog, std::string_view schema, std::string_view table)
    : table_(catalog.system.at(std::string(schema)).at(std::string(table))), columns_(table_.fields.size()) {}

void SystemRows::add(std::initializer_list<std::pair<std::string_view, Value>> cells) {
  const auto* cell = cells.begin();
  for (std::size_t at = 0; at < columns_.size(); ++at) {
    const bool isGiven = cell != cells.end() && cell->first == table_.fields[at].name;
    columns_[at].push_back(isGiven ? (cell++)->second : Value());
  }
  if (cell != cells.end()) {
    fail(ErrorKind::Internal, "A system table has no column [{}] in that place", cell->first);
  }
}

void SystemRows::store() {
  table_.rows = {columns_.front().size()};
  for (std::size_t at = 0; at < columns_.size(); ++at) {
    const auto& [name, type] = table_.fields[at];
    table_.rows.columns.push_back({name, columnOfValues(columns_[at], valueTypeOf(type))});
  }
}

}  // namespace henge::sql
