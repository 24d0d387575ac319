#include "query/sql/ingestion/external_columns.hpp"

#include <ranges>

#include "query/plan/rewrites.hpp"

namespace henge::sql {
namespace {

void addProjectedFields(const Plan& plan, ColumnNames& names) {
  if (const auto* project = plan.as<Project>(); project != nullptr && plan.inputs[0].is<Exchange>()) {
    names.insert(project->columns.begin(), project->columns.end());
  }
  for (const auto& input : plan.inputs) {
    addProjectedFields(input, names);
  }
}

/// Adds the columns from which those in `names` are computed.
void addOrigins(const Plan& plan, ColumnNames& names) {
  const auto follow = [&](const auto& definitions) {
    for (const auto& definition : std::views::reverse(definitions)) {
      if (names.contains(definition.name)) {
        addColumnsOf(definition.expr, names);
      }
    }
  };
  if (const auto* compute = plan.as<Compute>()) {
    follow(compute->columns);
  } else if (const auto* aggregate = plan.as<Aggregate>()) {
    follow(aggregate->keys);
  }
  for (const auto& input : plan.inputs) {
    addOrigins(input, names);
  }
}

}  // namespace

void findReadFields(const PlannedQuery& query, std::vector<ExternalTable>& externals) {
  ColumnNames outputs;
  ColumnNames ofTime;
  for (const auto& [field, column] : query.outputs) {
    outputs.insert(column);
    if (field.name == kTimeColumn) {
      ofTime.insert(column);
    }
  }
  auto pruned = query.plan;
  pruneColumns(pruned, outputs);
  ColumnNames read;
  addProjectedFields(pruned, read);
  addOrigins(pruned, ofTime);
  for (auto& table : externals) {
    const auto givesTime = [&](const Output& output) { return ofTime.contains(output.column); };
    if (std::ranges::count_if(table.columns, givesTime) == 1) {
      table.timeField = std::ranges::find_if(table.columns, givesTime)->field.name;
    }
    for (auto& output : table.columns) {
      if (!read.contains(output.column)) {
        output.column.clear();
      }
    }
  }
}

}  // namespace henge::sql
