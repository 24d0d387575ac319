// Lowers a statement to the plan that native queries lower to.
#pragma once

#include "query/plan/staged_plan.hpp"
#include "query/sql/catalog.hpp"
#include "query/sql/settings.hpp"
#include "query/sql/syntax/ast.hpp"

namespace henge::sql {

struct Output {
  /// Two may have the same name.
  Field field;
  /// In the plan's rows. A table may lack it, which makes it null there. Live rows whose column changed its
  /// type since planning may hold another than the field's.
  std::string column;
};

struct PlannedQuery {
  Plan plan;
  std::vector<Output> outputs{};
  /// What each parameter is used as, or VARCHAR where that says nothing.
  std::vector<Type> parameterTypes{};
  /// If not null, a faster way to the same rows.
  std::shared_ptr<StagedPlan> stages{};
};

/// `parameters` are constants. Without them the statement is only described, and its plan must not be run.
/// For EXPLAIN the plan gives the explanation. Throws SqlError.
PlannedQuery planStatement(const ast::Statement& statement, const Catalog& catalog, const Settings& settings,
                           std::optional<std::span<const Typed>> parameters);

/// GROUPING and the window functions, which functionNames() leaves out.
std::vector<std::string_view> plannedFunctionNames();

}  // namespace henge::sql
