#include "query/plan/staged_plan.hpp"

#include "query/order/concatenate.hpp"
#include "query/order/held_bytes.hpp"
#include "query/plan/rewrites.hpp"

namespace henge {
namespace {

/// Whether the plan gives a scan's rows before anything has reduced them.
bool givesStoredRows(const Plan& plan) {
  const auto* join = plan.as<HashJoin>();
  const bool passesRows =
      (join != nullptr && !join->keepsRight) || plan.is<Filter, Compute>() || plan.is<Project, Unnest>();
  return passesRows ? givesStoredRows(plan.inputs[0]) : plan.is<Scan>();
}

/// Null unless the plan names them.
std::optional<ColumnNames> columnsGivenBy(const Plan& plan) {
  if (const auto* project = plan.as<Project>()) {
    return ColumnNames(project->columns.begin(), project->columns.end());
  }
  const auto* compute = plan.as<Compute>();
  auto columns = compute != nullptr || plan.is<Filter>() ? columnsGivenBy(plan.inputs[0]) : std::nullopt;
  if (columns && compute != nullptr) {
    std::ranges::transform(compute->columns, std::inserter(*columns, columns->end()), &NamedExpr::name);
  }
  return columns;
}

template <class AnyPlan>
void findRightSides(AnyPlan& plan, std::vector<AnyPlan*>& found) {
  for (auto& input : plan.inputs) {
    findRightSides(input, found);
  }
  if (plan.template is<HashJoin>() && givesStoredRows(plan) && !scansOf(plan.inputs[1]).empty() &&
      columnsGivenBy(plan.inputs[1])) {
    found.push_back(&plan.inputs[1]);
  }
}

}  // namespace

std::shared_ptr<StagedPlan> StagedPlan::of(const Plan& plan, const ColumnNames& outputs) {
  std::vector<const Plan*> rightSides;
  findRightSides(plan, rightSides);
  return rightSides.empty() ? nullptr : std::make_shared<StagedPlan>(plan, outputs);
}

StagedPlan::StagedPlan(Plan plan, ColumnNames outputs)
    : plan_(std::move(plan)), outputs_(std::move(outputs)) {
  findRightSides(plan_, rightSides_);
}

Plan StagedPlan::currentPlan() const {
  auto plan = isAtLast() ? plan_ : *rightSides_[stage_];
  const auto outputs = isAtLast() ? outputs_ : columnsGivenBy(plan).value();
  if (!isAtLast()) {
    plan.then(Limit{.count = kMaxRows + 1});
  }
  optimize(plan, outputs);
  return plan;
}

bool StagedPlan::add(Table rows) {
  rows_ += rows.rows;
  bytes_ += bytesToHold(rows);
  tables_.push_back(std::move(rows));
  return !isTooLarge();
}

void StagedPlan::endStage() {
  if (!isTooLarge()) {
    auto rows = concatenate(tables_);
    // Results may share the dictionaries of whole segments, which would travel with every fragment.
    for (auto& [name, column] : rows.columns) {
      column = copyRows(*column, sequence(rows.rows));
    }
    *rightSides_[stage_] = {Values{std::move(rows)}};
  }
  ++stage_;
  tables_.clear();
  rows_ = 0;
  bytes_ = 0;
}

}  // namespace henge
