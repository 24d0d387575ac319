#include "query/aggregators/registry.hpp"

#include "query/aggregators/families.hpp"

namespace henge {

const Choices<AggregatorFunction>& aggregatorFunctions() {
  static const auto kFunctions = [] {
    Choices<AggregatorFunction> all;
    for (const auto family :
         {foldAggregators, meanAggregators, firstLastAggregators, exactDistinctAggregators,
          hyperLogLogAggregators, thetaAggregators, quantileAggregators}) {
      std::ranges::move(family(), std::back_inserter(all));
    }
    return all;
  }();
  return kFunctions;
}

const AggregatorFunction& functionOf(const AggregatorSpec& spec) {
  for (const auto& [name, function] : aggregatorFunctions()) {
    if (name == spec.function) {
      return function;
    }
  }
  fail(ErrorKind::InvalidInput, "There is no aggregator [{}]", spec.function);
}

AggregatorPtr makeAggregator(const AggregatorSpec& spec) {
  return functionOf(spec).make(spec);
}

std::int64_t optionOf(const AggregatorSpec& spec, const AggregatorOption& option) {
  const auto given = spec.options.find(std::string(option.name));
  return given == spec.options.end() ? option.fallback : std::get<std::int64_t>(given->second);
}

std::string storedTypeName(const AggregatorSpec& metric) {
  return std::string(functionOf(metric).storedType);
}

AggregatorSpec combinerOf(const AggregatorSpec& metric) {
  const auto combiner = functionOf(metric).combiner;
  AggregatorSpec spec{.name = metric.name,
                      .function = combiner.empty() ? metric.function : std::string(combiner),
                      .input = Expr::column(metric.name),
                      .options = metric.options};
  spec.options.erase(std::string(kInputIsThetaOption.name));
  return spec;
}

}  // namespace henge
