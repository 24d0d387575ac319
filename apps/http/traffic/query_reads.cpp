#include "apps/http/traffic/query_reads.hpp"

#include <fmt/format.h>

#include "query/sql/catalog.hpp"

namespace henge::http {

DatasourceReads readsOf(const Plan& plan) {
  const auto read = intervalsReadBy(plan);
  return {read.begin(), read.end()};
}

bool readsLookupTable(const Plan& plan) {
  return plan.as<ReadLookup>() != nullptr || std::ranges::any_of(plan.inputs, readsLookupTable);
}

StatementSources sourcesOf(const sql::ast::Statement& statement) {
  const auto isDefaultSchema = [](const std::string& part) { return part == sql::kDatasourceSchema; };
  StatementSources sources;
  for (const auto& path : std::span(statement.tables).subspan(statement.ingestion ? 1 : 0)) {
    if (std::all_of(path.begin(), path.end() - 1, isDefaultSchema)) {
      sources.datasources.insert(path.back());
    } else {
      sources.otherTable = fmt::format("{}", fmt::join(path, "."));
    }
  }
  return sources;
}

}  // namespace henge::http
