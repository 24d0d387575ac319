// The rules for the columns that INSERT and REPLACE store.
#pragma once

#include "query/sql/ingestion/options.hpp"
#include "query/sql/planner/relation.hpp"

namespace henge::sql {

struct IngestionTarget {
  const ast::Ingestion& statement;
  const Granularity& chunks;
  const Catalog& catalog;
  const IngestionOptions& options;
};

/// Checks the names and types, and gives each attribute the type in which it is stored, to which its
/// values have yet to be converted. `positions` has one for each attribute. Throws SqlError.
void planStoredColumns(planner::Attributes& attributes, std::span<const ast::Position> positions,
                       const IngestionTarget& target);

}  // namespace henge::sql
