// The contract of an aggregator, which serves queries, rollup and the network alike, and their registry.
#pragma once

#include <memory>
#include <optional>

#include "base/json_reader.hpp"
#include "query/expression/expr.hpp"
#include "segment/vector.hpp"

namespace henge {

struct AggregatorSpec {
  std::string name;
  std::string function;
  std::optional<Expr> input{};
  std::optional<Expr> filter{};
};
HENGE_FIELDS(AggregatorSpec, name, function, input, filter)

/// For each value of a batch, the number of its group.
using GroupNumbers = std::span<const std::uint32_t>;

/// One aggregator's states for many groups. Threads may share it only if they touch different groups.
class Accumulator {
 public:
  virtual ~Accumulator() = default;

  virtual void resize(std::size_t groups) = 0;

  /// `values` is of the function's input type, and empty if it has none.
  virtual void add(const Vector& values, GroupNumbers groups) = 0;
  virtual void addToOne(const Vector& values, std::size_t rows, std::uint32_t group) = 0;
  /// Takes what states() gave, here or on another node.
  virtual void merge(const Vector& states, GroupNumbers groups) = 0;

  [[nodiscard]] virtual Vector states(GroupNumbers groups) const = 0;
  [[nodiscard]] virtual Vector results(GroupNumbers groups) const { return states(groups); }
};

struct AggregatorFunction {
  std::optional<ValueType> inputType;
  ValueType stateType;
  std::size_t bytesPerGroup;
  /// Passing false promises that every group that is read has had a value, which saves keeping track.
  std::unique_ptr<Accumulator> (*makeAccumulator)(bool groupsMayStayEmpty);
};

/// By Druid's names.
const Choices<AggregatorFunction>& aggregatorFunctions();

const AggregatorFunction& functionOf(const AggregatorSpec& spec);

}  // namespace henge
