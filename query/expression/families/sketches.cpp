// Functions of the sketches that count distinct values. A null state is an empty sketch.
#include <cmath>

#include "base/array.hpp"
#include "query/aggregators/sketches/hyper_log_log.hpp"
#include "query/aggregators/sketches/theta_sketch.hpp"
#include "query/aggregators/state.hpp"
#include "query/expression/coercion.hpp"
#include "query/expression/registry.hpp"

namespace henge::expression {
namespace {

using enum ValueType;

HyperLogLog hllIn(const Row& row, StateKind kind = StateKind::Hll) {
  return sketchIn<HyperLogLog>(row.text(0), kind);
}

ThetaSketch thetaIn(const Row& row, std::size_t at = 0) {
  return sketchIn<ThetaSketch>(row.text(at), StateKind::Theta);
}

std::int64_t deviationsIn(const Row& row) {
  if (row.size() == 1) {
    return 1;
  }
  if (row.isNull(1) || row.integer(1) < 1 || row.integer(1) > 3) {
    fail(ErrorKind::InvalidInput, "the number of standard deviations must be 1, 2 or 3");
  }
  return row.integer(1);
}

NodePtr bindHllEstimate(const Call& call) {
  const auto rounds = call.size() > 1 ? truthOf(call.scalar(1)) : constantNode({}, Long);
  const auto estimate = [](const Row& row) -> Value {
    const auto count = hllIn(row).estimate();
    return row.isNull(1) || row.integer(1) <= 0 ? count : std::round(count);
  };
  return call.rowWise(Double, {call.as(0, State), rounds}, estimate, Nulls::Pass);
}

Value hllBounds(const Row& row) {
  const auto sketch = hllIn(row);
  const auto deviations = deviationsIn(row);
  return encodeArray(
      std::array<Value, 3>{sketch.estimate(), sketch.bound(-deviations), sketch.bound(deviations)}, Double);
}

Value hyperUniqueEstimate(const Row& row) {
  return hllIn(row, StateKind::HyperUnique).estimate();
}

Value hyperUniqueRounded(const Row& row) {
  return truncateToLong(std::round(hllIn(row, StateKind::HyperUnique).estimate()));
}

template <class Sketch>
Value stateOrNull(Sketch sketch, StateKind kind) {
  return sketch.isEmpty() ? Value() : Value(stateOf(std::move(sketch), kind));
}

/// Its arguments are the result's lgK or size, then the sketches.
template <class Sketch>
Function unionOf(std::string_view name, StateKind kind) {
  return internal({name, {1}, [kind](const Call& call) {
                     std::vector<NodePtr> parts;
                     for (std::size_t at = 1; at < call.size(); ++at) {
                       parts.push_back(call.as(at, State));
                     }
                     const auto unite = [kind,
                                         size = std::get<std::int64_t>(call.constant(0))](const Row& row) {
                       Sketch all(size);
                       for (std::size_t at = 0; at < row.size(); ++at) {
                         mergeState(all, row.text(at), kind);
                       }
                       return stateOrNull(std::move(all), kind);
                     };
                     return call.rowWise(State, std::move(parts), unite, Nulls::Pass);
                   }});
}

/// Narrows the first sketch by each of the others.
Function narrowing(std::string_view name, void (ThetaSketch::*narrow)(const ThetaSketch&)) {
  const auto compute = [narrow](const Row& row) {
    auto rest = thetaIn(row);
    for (std::size_t at = 1; at < row.size(); ++at) {
      (rest.*narrow)(thetaIn(row, at));
    }
    return stateOrNull(std::move(rest), StateKind::Theta);
  };
  return internal({name, {2}, [compute](const Call& call) {
                     return call.rowWise(State, call.allAs(State), compute, Nulls::Pass);
                   }});
}

Function ofSketch(std::string_view name, ValueType result, Value (*compute)(const Row&)) {
  return simple(name, result, {State}, compute, 0, Nulls::Pass);
}

}  // namespace

Functions sketchFunctions() {
  return {
      {"hll_sketch_estimate", {1, 2}, bindHllEstimate},
      simple("hll_sketch_estimate_with_error_bounds", DoubleArray, {State, Long}, hllBounds, 1, Nulls::Pass),
      internal(ofSketch("hll_sketch_to_string", String,
                        [](const Row& row) -> Value { return hllIn(row).describe(); })),
      unionOf<HyperLogLog>("hll_sketch_union", StateKind::Hll),

      ofSketch("hyper_unique_estimate", Double, hyperUniqueEstimate),
      ofSketch("hyper_unique_round_estimate", Long, hyperUniqueRounded),

      ofSketch("theta_sketch_estimate", Double,
               [](const Row& row) -> Value { return thetaIn(row).estimate(); }),
      simple(
          "theta_sketch_estimate_with_error_bounds", Json, {State, Long},
          [](const Row& row) -> Value { return thetaIn(row).boundsAsJson(deviationsIn(row)); }, 0,
          Nulls::Pass),
      internal(ofSketch("theta_sketch_to_string", String,
                        [](const Row& row) -> Value { return thetaIn(row).describe(); })),
      unionOf<ThetaSketch>("theta_sketch_union", StateKind::Theta),
      narrowing("theta_sketch_intersect", &ThetaSketch::intersect),
      narrowing("theta_sketch_not", &ThetaSketch::subtract),
      internal(
          {"state_literal", {1, 1}, [](const Call& call) { return constantNode(call.constant(0), State); }}),
  };
}

}  // namespace henge::expression
