#include "query/sql/planner/planner.hpp"

#include "query/plan/rewrites.hpp"
#include "query/sql/explain/explain.hpp"
#include "query/sql/planner/queries.hpp"

namespace henge::sql {

PlannedQuery planStatement(const ast::Statement& statement, const Catalog& catalog, const Settings& settings,
                           std::optional<std::span<const Typed>> parameters) {
  if (const auto& ingestion = statement.ingestion) {
    ast::failAt(ingestion->position, "{} runs as a task; post it to /druid/v2/sql/task", ingestion->verb());
  }
  planner::Planning planning(catalog, settings, parameters, statement.parameters.size());
  auto relation = planner::planQuery(*statement.query, {&planning, nullptr});
  settleOrder(relation);
  if (settings.outerLimit) {
    relation.plan.then(Limit{.count = settings.outerLimit});
  }
  materialize(relation, planning);

  PlannedQuery planned{.plan = std::move(relation.plan), .parameterTypes = planning.parameterTypes()};
  ColumnNames read;
  for (const auto& attribute : relation.attributes) {
    planned.outputs.push_back({{attribute.name, attribute.value.type}, attribute.value.expr.name});
    read.insert(attribute.value.expr.name);
  }
  if (parameters) {
    simplify(planned.plan, read);
    planned.stages = StagedPlan::of(planned.plan, read);
    specialize(planned.plan, read);
  }
  if (statement.explains) {
    return explained(planned);
  }
  return planned;
}

}  // namespace henge::sql
