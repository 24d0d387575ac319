#include "query/aggregators/registry.hpp"

#include "query/aggregators/families.hpp"

namespace henge {
namespace {

Choices<AggregatorFunction> joinFamilies(std::initializer_list<Choices<AggregatorFunction> (*)()> families) {
  Choices<AggregatorFunction> all;
  for (const auto family : families) {
    std::ranges::move(family(), std::back_inserter(all));
  }
  return all;
}

}  // namespace

const Choices<AggregatorFunction>& aggregatorFunctions() {
  static const auto kFunctions =
      joinFamilies({foldAggregators, meanAggregators, firstLastAggregators, exactDistinctAggregators,
                    hyperLogLogAggregators, thetaAggregators, quantileAggregators});
  return kFunctions;
}

const AggregatorFunction& functionOf(const AggregatorSpec& spec) {
  static const auto kOnlyInSql =
      joinFamilies({bitAggregators, varianceAggregators, textExtremeAggregators, collectAggregators});
  for (const auto* functions : {&aggregatorFunctions(), &kOnlyInSql}) {
    for (const auto& [name, function] : *functions) {
      if (name == spec.function) {
        return function;
      }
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

std::optional<std::string> problemWithOption(const AggregatorOption& option, std::int64_t value) {
  const bool needsPower = option.kind == AggregatorOption::Kind::PowerOfTwo;
  if (value >= option.least && value <= option.most &&
      (!needsPower || std::has_single_bit(static_cast<std::uint64_t>(value)))) {
    return std::nullopt;
  }
  return fmt::format("must be {}from {} to {}, not [{}]", needsPower ? "a power of 2 " : "", option.least,
                     option.most, value);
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
