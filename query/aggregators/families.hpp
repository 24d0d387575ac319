// What each family of aggregators adds to the registry, and the options that post-aggregators share.
#pragma once

#include "query/aggregators/registry.hpp"
#include "query/aggregators/sketches/hyper_log_log.hpp"
#include "query/aggregators/sketches/theta_sketch.hpp"

namespace henge {

Choices<AggregatorFunction> foldAggregators();
Choices<AggregatorFunction> meanAggregators();
Choices<AggregatorFunction> firstLastAggregators();
Choices<AggregatorFunction> exactDistinctAggregators();
Choices<AggregatorFunction> hyperLogLogAggregators();
Choices<AggregatorFunction> thetaAggregators();
Choices<AggregatorFunction> quantileAggregators();
Choices<AggregatorFunction> bitAggregators();
Choices<AggregatorFunction> varianceAggregators();
Choices<AggregatorFunction> textExtremeAggregators();
Choices<AggregatorFunction> collectAggregators();

// Druid's names for the types of sketch.
inline constexpr std::string_view kHyperUniqueType = "hyperUnique";
inline constexpr std::string_view kHllSketchType = "HLLSketch";
inline constexpr std::string_view kThetaSketchType = "thetaSketch";
inline constexpr std::string_view kQuantilesSketchType = "quantilesDoublesSketch";
/// No sketch: the rows of such a metric hold the values themselves.
inline constexpr std::string_view kExactDistinctType = "exactDistinct";

/// Whether states of that type convert to and from the sketches of Apache DataSketches.
constexpr bool isDataSketch(std::string_view type) {
  return type == kHllSketchType || type == kThetaSketchType || type == kQuantilesSketchType;
}

inline constexpr AggregatorOption kRoundOption{"round"};
inline constexpr AggregatorOption kLgKOption{"lgK", AggregatorOption::Kind::Integer, 12,
                                             HyperLogLog::kLeastLgK, HyperLogLog::kMaxLgK};
inline constexpr AggregatorOption kThetaSizeOption{"size", AggregatorOption::Kind::PowerOfTwo, 16384, 16,
                                                   ThetaSketch::kMaxSize};
inline constexpr AggregatorOption kThetaBoundsOption{"errorBoundsStdDev", AggregatorOption::Kind::Integer, 0,
                                                     1, 3};

inline constexpr AggregatorOption kDeviationsOption{"numStdDev", AggregatorOption::Kind::Integer, 1, 1, 3};

// These two say that an event's field holds a sketch. Queries ignore them.
inline constexpr AggregatorOption kInputIsThetaOption{"isInputThetaSketch"};
inline constexpr AggregatorOption kInputIsHyperUniqueOption{"isInputHyperUnique"};

}  // namespace henge
