#include "ingest/parse/metric_columns.hpp"

#include <ranges>

#include "ingest/parse/spelling.hpp"
#include "query/aggregators/families.hpp"
#include "query/aggregators/row_metric.hpp"
#include "query/aggregators/sketches/data_sketches.hpp"
#include "query/expression/functions.hpp"
#include "query/filter/filter.hpp"

namespace henge {
namespace {

/// In Base64 every quantiles sketch starts with this letter, and no number does.
ValueType numberOrSketch(std::span<const Scalar> values) {
  return values[0].text.starts_with('A') ? ValueType::State : ValueType::Double;
}

Buffer<std::uint32_t> rowsThatPass(const Expr& filter, const MetricSources& sources,
                                   const SpelledFields::OnFailure& onFailure) {
  const Condition condition(filter);
  Buffer<std::uint32_t> passed;
  const auto test = [&](const Table& table, SpelledFields::Rows rows) {
    const auto places = condition.bind(table)->passingRows(table.rows);
    std::ranges::transform(places, std::back_inserter(passed), [&](auto place) { return rows[place]; });
  };
  sources.fields.forEachAlike(filter, sequence(sources.times->rows()), test, onFailure);
  std::ranges::sort(passed);
  return passed;
}

std::vector<ColumnRule> columnsForEvents(const AggregatorSpec& metric) {
  using enum ValueType;
  if (metric.function == "thetaSketch" && optionOf(metric, kInputIsThetaOption) != 0) {
    return {{.type = State, .importState = importThetaSketch}};
  }
  if (metric.function == "HLLSketchMerge") {
    return {{.type = State, .importState = importHllSketch}};
  }
  // These hash 5, 5.0 and "5" differently.
  if (metric.function == "thetaSketch" || metric.function == "HLLSketchBuild") {
    return spelledColumns();
  }
  if (metric.function == "quantilesDoublesSketch") {
    return {{.type = Double, .typeFor = numberOrSketch},
            {.type = State, .typeFor = numberOrSketch, .importState = importQuantileSketch}};
  }
  return {{*functionOf(metric).inputType, DimensionSpec::Lists::AsGiven}};
}

/// Adds those of the rows that hold a state, and gives the others. In them alone a null is a value, which
/// first and last may pick.
Buffer<std::uint32_t> addStates(RowMetric& metric, const Column& states, const Buffer<std::uint32_t>& rows) {
  const auto dictionary = states.dictionary();
  const auto ids = states.readAll().ids;
  Buffer<std::uint32_t> withState;
  Buffer<std::uint32_t> others;
  for (const auto row : rows) {
    if (ids[row] == kNullId) {
      others.push_back(row);
    } else if (!(*dictionary)[ids[row]].empty()) {
      withState.push_back(row);
    }
  }
  if (!withState.empty()) {
    metric.add(std::array{copyRows(states, withState)}, withState);
  }
  return others;
}

}  // namespace

std::vector<ColumnRule> inputColumnsOf(const AggregatorSpec& metric, bool readsStoredRows) {
  auto rules = columnsForEvents(metric);
  if (readsStoredRows && functionOf(metric).takesStates && rules.back().type != ValueType::State) {
    rules.push_back({.type = ValueType::State, .typeFor = typeAsSpelled});
  }
  return rules;
}

ColumnPtr metricOfEachRow(const AggregatorSpec& spec, const MetricSources& sources,
                          const SpelledFields::OnFailure& onFailure) {
  RowMetric metric(spec, sources.times);
  auto passed =
      spec.filter ? rowsThatPass(*spec.filter, sources, onFailure) : sequence(sources.times->rows());
  for (const auto& all : std::views::reverse(sources.values)) {
    if (all->type() == ValueType::State) {
      passed = addStates(metric, *all, passed);
    } else if (!passed.empty()) {
      metric.add(std::array{passed.size() < all->rows() ? copyRows(*all, passed) : all}, passed);
    }
  }
  const auto addComputed = [&](const Table& table, SpelledFields::Rows rows) {
    // Read at once, so that a failure comes before any row is added.
    std::vector<ColumnPtr> fields;
    for (const auto& expr : fieldsOf(spec)) {
      const auto field = bindExpr(expr, table);
      fields.push_back(makeColumn(field->readAll(), field->dictionary()));
    }
    metric.add(fields, rows);
  };
  if (!spec.input) {
    metric.add({}, passed);
  } else if (sources.values.empty()) {
    sources.fields.forEachAlike(*spec.input, passed, addComputed, onFailure, onFailure);
  }
  return metric.stored();
}

}  // namespace henge
