// Lowers INSERT and REPLACE to the plan of their query, and to what its rows become.
#pragma once

#include "query/sql/ingestion/external_table.hpp"
#include "query/sql/ingestion/options.hpp"

namespace henge::sql {

struct PlannedIngestion {
  /// An Exchange in its plan stands for the external table of that number. Its outputs have the types and the
  /// order in which they are stored, so __time, if it is there, comes first.
  PlannedQuery query;
  std::vector<ExternalTable> externals{};
  std::string datasource{};
  /// Null for INSERT.
  std::optional<Intervals> overwritten{};
  Granularity segmentGranularity{};
  /// The dimensions whose ranges cut a time chunk into segments.
  std::vector<std::string> clusteredBy{};
  RollupSpec rollup{};
};

/// Throws SqlError, also if the statement is only a query.
PlannedIngestion planIngestion(const ast::Statement& statement, const Catalog& catalog,
                               const IngestionOptions& options, std::span<const Typed> parameters);

/// For EXPLAIN. It shows nothing of the external tables' specs.
PlannedQuery explained(const PlannedIngestion& ingestion);

}  // namespace henge::sql
