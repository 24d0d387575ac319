// The columns of a datasource, whose segments and live rows may each have others, or other types.
#pragma once

#include <unordered_map>

#include "storage/catalog.hpp"

namespace henge {

struct SchemaColumn {
  std::string name;
  ValueType type = ValueType::String;
  /// Of an aggregator's state, as storedTypeName gives it.
  std::string complexName{};
  bool isMetric = false;
  /// Some rows hold it as another type.
  bool isMixed = false;
};
HENGE_FIELDS(SchemaColumn, name, type, complexName, isMetric, isMixed)

using Schema = std::vector<SchemaColumn>;
using Schemas = std::map<std::string, Schema>;

SchemaColumn describeColumn(const std::string& name, ValueType type, const RollupSpec& rollup);

/// Druid's leastRestrictive policy. Add the newest rows first: theirs is the order, and where no type holds
/// all values, the type.
class SchemaMerger {
 public:
  SchemaMerger();

  void add(const SchemaColumn& column);
  void add(const Schema& schema);

  /// The time comes first.
  [[nodiscard]] const Schema& schema() const { return columns_; }

 private:
  Schema columns_;
  std::unordered_map<std::string, std::size_t> places_;
};

/// Of the datasources that have segments.
Schemas schemasOf(const Catalog& catalog);

}  // namespace henge
