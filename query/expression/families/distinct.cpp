// What SQL's aggregates of distinct values need around exactDistinct.
#include <numeric>

#include "base/array.hpp"
#include "query/aggregators/distinct_values.hpp"
#include "query/aggregators/state.hpp"
#include "query/expression/registry.hpp"

namespace henge::expression {
namespace {

using enum ValueType;

/// Bytes that two rows share only if all their values are the same.
Value keyOfRow(const Row& row) {
  std::string key;
  for (std::size_t at = 0; at < row.size(); ++at) {
    const auto value = row.value(at);
    key += encodeArray({&value, 1}, isNumeric(row.type(at)) ? row.type(at) : String);
  }
  return key;
}

std::vector<std::uint64_t> integersIn(const Row& row) {
  auto in = openState(row.text(0), StateKind::DistinctValues);
  DistinctValues values;
  values.read(in);
  return std::move(values.integers);
}

double totalOf(std::span<const std::uint64_t> numbers, bool areDoubles) {
  double total = 0;
  for (const auto bits : numbers) {
    total += areDoubles ? std::bit_cast<double>(bits) : static_cast<double>(static_cast<std::int64_t>(bits));
  }
  return total;
}

// These two take a state, and 1 if its integers are the bits of doubles.

NodePtr bindDistinctSum(const Call& call) {
  const bool areDoubles = call.constantFlag(1);
  return call.rowWise(areDoubles ? Double : Long, {call.as(0, State)}, [areDoubles](const Row& row) {
    const auto numbers = integersIn(row);
    return areDoubles ? Value(totalOf(numbers, true))
                      : static_cast<std::int64_t>(std::reduce(numbers.begin(), numbers.end()));
  });
}

Value distinctMean(const Row& row) {
  const auto numbers = integersIn(row);
  return totalOf(numbers, row.integer(1) == 1) / static_cast<double>(numbers.size());
}

}  // namespace

Functions distinctFunctions() {
  return {
      internal(
          {"row_key", {1}, [](const Call& call) { return call.rowWise(String, call.scalars(), keyOfRow); }}),
      internal({"distinct_sum", {2, 2}, bindDistinctSum}),
      internal(simple("distinct_mean", Double, {State, Long}, distinctMean)),
  };
}

}  // namespace henge::expression
