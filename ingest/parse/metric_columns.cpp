#include "ingest/parse/metric_columns.hpp"

#include "query/aggregators/families.hpp"
#include "query/aggregators/row_metric.hpp"
#include "query/aggregators/sketches/data_sketches.hpp"
#include "query/expression/functions.hpp"
#include "query/filter/filter.hpp"

namespace henge {
namespace {

/// Whatever is in a list is text.
ValueType typeAsSpelled(std::span<const Scalar> values) {
  if (values.size() > 1 || values[0].kind != Scalar::Kind::Number) {
    return ValueType::String;
  }
  if (values[0].text.find_first_of(".eE") != std::string_view::npos) {
    return ValueType::Double;
  }
  return parseLong(values[0].text) ? ValueType::Long : ValueType::String;
}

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

}  // namespace

std::vector<ColumnRule> spelledColumns() {
  using enum ValueType;
  return {{.type = String, .lists = DimensionSpec::Lists::AsGiven, .typeFor = typeAsSpelled},
          {.type = Long, .typeFor = typeAsSpelled},
          {.type = Double, .typeFor = typeAsSpelled}};
}

std::vector<ColumnRule> inputColumnsOf(const AggregatorSpec& metric) {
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

ColumnPtr metricOfEachRow(const AggregatorSpec& spec, const MetricSources& sources,
                          const SpelledFields::OnFailure& onFailure) {
  RowMetric metric(spec, sources.times);
  const auto passed =
      spec.filter ? rowsThatPass(*spec.filter, sources, onFailure) : sequence(sources.times->rows());
  for (const auto& all : sources.values) {
    metric.add(std::array{spec.filter ? copyRows(*all, passed) : all}, passed);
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
    sources.fields.forEachAlike(*spec.input, passed, addComputed, onFailure);
  }
  return metric.stored();
}

}  // namespace henge
