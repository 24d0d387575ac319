// Druid's datasources, as plans.
#pragma once

#include "query/native/virtual_columns.hpp"
#include "query/plan/plan.hpp"

namespace henge::native {

/// Where a subquery keeps the state behind one of its outputs.
struct StateColumn {
  std::string name;
  /// As storedTypeName() says. Empty if that is not known.
  std::string type{};
  /// Any other query reads the final value, and so takes the mean of the means.
  bool isOnlyForGroupBy = false;
};

struct Relation {
  Plan plan;
  /// Null where stored columns are among them, which only the segments know.
  std::optional<std::vector<std::string>> columns{};
  std::map<std::string, StateColumn> states{};
};

/// The rows within the intervals, each with a time. A join's condition may read the query's virtual columns.
Relation readDatasource(const JsonField& field, const Intervals& intervals,
                        const VirtualColumns& virtualColumns);

/// The rows of an `inline` datasource.
Table readInlineTable(const JsonField& field);

}  // namespace henge::native
