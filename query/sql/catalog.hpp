// What planning needs to know of the cluster. The caller gathers it for one statement.
#pragma once

#include <functional>
#include <map>

#include "query/sql/type.hpp"
#include "segment/table.hpp"

namespace henge::sql {

inline constexpr std::string_view kDatasourceSchema = "druid";
inline constexpr std::string_view kLookupSchema = "lookup";
inline constexpr std::string_view kInformationSchema = "INFORMATION_SCHEMA";
inline constexpr std::string_view kSystemSchema = "sys";

struct StoredField {
  std::string name;
  Type type;
  /// Some segments hold it as a narrower type, so reading it takes a conversion.
  bool isMixed = false;
};

struct SystemTable {
  std::vector<Field> fields{};
  Table rows{};
};

/// Every table is listed, so that an error can suggest the nearest. Only those that the statement names need
/// their columns and rows.
struct Catalog {
  /// The time comes first.
  std::map<std::string, std::vector<StoredField>, std::less<>> datasources{};
  std::set<std::string, std::less<>> lookups{};
  /// By schema, then name.
  std::map<std::string, std::map<std::string, SystemTable, std::less<>>, std::less<>> system{};
  /// If set, is told of each datasource that the statement reads, whether or not it exists. It may throw.
  std::function<void(const std::string&)> whenRead{};
};

}  // namespace henge::sql
