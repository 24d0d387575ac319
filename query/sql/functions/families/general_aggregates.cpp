// Counts, sums, means, extremes, variances and the aggregates of bits.
#include "query/aggregators/families.hpp"
#include "query/sql/functions/families/sketch_arguments.hpp"
#include "query/sql/functions/registry.hpp"

namespace henge::sql::functions {
namespace {

Expr countOfKnown(const Call& call, std::vector<Expr> values) {
  auto count = aggregatorOf("count", std::nullopt);
  std::erase_if(values,
                [](const Expr& value) { return value.kind == Expr::Kind::Literal && !isNull(value.value); });
  for (auto& value : values) {
    value = callOf("notnull", std::move(value));
  }
  if (!values.empty()) {
    count.filter = values.size() == 1 ? std::move(values[0]) : Expr::call("and", std::move(values));
  }
  return call.resultOf(std::move(count));
}

/// A double is counted by its bits, which spares making it text. Adding zero turns -0.0 into 0.0.
Expr takeDistinctKey(Call& call, std::size_t at) {
  if (!isFloating(valueTypeOf(call.type(at)))) {
    return call.take(at);
  }
  return callOf("bitwiseconvertdoubletolongbits", callOf("plus", call.take(at), 0.0));
}

Expr lowerCount(Call& call) {
  if (!call.distinct) {
    return countOfKnown(call, call.takeAll());
  }
  if (call.size() == 0) {
    fail(ErrorKind::InvalidInput, "DISTINCT needs a value to count, not *");
  }
  Typed key{callOf("row_key"), kVarchar};
  for (std::size_t at = 0; at < call.size(); ++at) {
    if (call.size() > 1 && call.type(at).kind == TypeKind::Complex) {
      fail(ErrorKind::InvalidInput, "A {} can only be counted on its own", call.type(at).complexName);
    }
    key.expr.arguments.push_back(takeDistinctKey(call, at));
  }
  if (call.size() == 1 && call.type(0).kind != TypeKind::Array) {
    key = {std::move(key.expr.arguments[0]), call.type(0)};
  }
  const bool isSketch = key.type.kind == TypeKind::Complex && key.type.complexName != kExactDistinctType;
  return isSketch || call.settings.approximatesCountDistinct
             ? estimateOfDistinct(call, std::move(key))
             : call.resultOf(aggregatorOf("exactDistinct", std::move(key.expr)));
}

bool takesWholeNumbers(const Call& call) {
  return valueTypeOf(call.type(0)) == ValueType::Long;
}

/// The engine's `function` of the set of distinct numbers.
Expr ofDistinctNumbers(Call& call, std::string_view function) {
  return callOf(function, call.stateOf(aggregatorOf("exactDistinct", takeDistinctKey(call, 0))),
                takesWholeNumbers(call) ? 0 : 1);
}

Typed lowerSum(Call& call) {
  const bool isWhole = takesWholeNumbers(call);
  return {call.distinct ? ofDistinctNumbers(call, "distinct_sum")
                        : call.resultOf(aggregatorOf(isWhole ? "longSum" : "doubleSum", call.take(0))),
          isWhole ? kBigint : kDouble};
}

Expr lowerAverage(Call& call) {
  if (call.distinct) {
    return ofDistinctNumbers(call, "distinct_mean");
  }
  auto sum = call.resultOf(aggregatorOf("doubleSum", call.arguments[0].expr));
  return callOf("divide", std::move(sum), countOfKnown(call, call.takeAll()));
}

Function extreme(std::string_view name, std::string_view suffix) {
  return {name, "scalar", [suffix](Call& call) -> Typed {
            return {call.resultOf(aggregatorOf(aggregatorFor(call.type(0), suffix), call.take(0))),
                    call.type(0)};
          }};
}

Function aggregated(std::string_view name, Signature signature, const Type& result,
                    std::string_view aggregator) {
  return giving(name, std::move(signature), result,
                [aggregator](Call& call) { return call.resultOf(aggregatorOf(aggregator, call.take(0))); });
}

Function deviation(std::string_view name, std::string_view variance) {
  return giving(name, "number", kDouble, [variance](Call& call) {
    return callOf("sqrt", call.resultOf(aggregatorOf(variance, call.take(0))));
  });
}

}  // namespace

Functions generalAggregates() {
  return withRole(
      Function::Role::Aggregate,
      {
          aggregated("VAR_POP", "number", kDouble, "populationVariance"),
          aggregated("VAR_SAMP", "number", kDouble, "sampleVariance"),
          aggregated("VARIANCE", "number", kDouble, "sampleVariance"),
          deviation("STDDEV_POP", "populationVariance"),
          deviation("STDDEV_SAMP", "sampleVariance"),
          deviation("STDDEV", "sampleVariance"),
          aggregated("BIT_XOR", "integer", kBigint, "bitXor"),
      },
      withRole(Function::Role::DistinctAggregate, {
                                                      giving("COUNT", "[any, ...]", kBigint, lowerCount),
                                                      {"SUM", "number", lowerSum},
                                                      giving("AVG", "number", kDouble, lowerAverage),
                                                      extreme("MIN", "Min"),
                                                      extreme("MAX", "Max"),
                                                      aggregated("BIT_AND", "integer", kBigint, "bitAnd"),
                                                      aggregated("BIT_OR", "integer", kBigint, "bitOr"),
                                                  }));
}

}  // namespace henge::sql::functions
