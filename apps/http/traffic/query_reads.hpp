// What a query reads, as far as rules care.
#pragma once

#include "query/plan/plan.hpp"
#include "query/sql/syntax/ast.hpp"
#include "storage/policy/blocks.hpp"

namespace henge::http {

/// The times of all scans of one datasource are taken together.
DatasourceReads readsOf(const Plan& plan);

bool readsLookupTable(const Plan& plan);

/// As they are known before planning. The target of an INSERT or REPLACE is none of them.
struct StatementSources {
  std::set<std::string> datasources{};
  /// With its schema. Empty if all tables are datasources.
  std::string otherTable{};
};

StatementSources sourcesOf(const sql::ast::Statement& statement);

}  // namespace henge::http
