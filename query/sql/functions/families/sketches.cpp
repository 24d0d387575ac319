// Functions that read and combine sketches.
#include <cmath>

#include "base/text.hpp"
#include "query/aggregators/families.hpp"
#include "query/aggregators/sketches/data_sketches.hpp"
#include "query/sql/functions/families/sketch_arguments.hpp"
#include "query/sql/functions/registry.hpp"

namespace henge::sql::functions {
namespace {

Function withBounds(std::string_view name, Signature signature, const Type& result,
                    std::string_view function) {
  return giving(name, std::move(signature), result, [function](Call& call) {
    return callOf(function, call.take(0), call.option(1, kDeviationsOption));
  });
}

/// The sketches are the arguments from `first` on. Before them may stand the result's size.
Expr unionOf(Call& call, std::string_view function, const AggregatorOption& size, std::size_t first) {
  auto all = callOf(function, first > 0 ? call.option(0, size) : size.fallback);
  std::ranges::move(call.takeAll(first), std::back_inserter(all.arguments));
  return all;
}

Function hllUnion(Signature signature, std::size_t first) {
  return {"HLL_SKETCH_UNION", std::move(signature), [first](Call& call) -> Typed {
            if (first > 0) {
              checkHllType(call, 1);
            }
            return {unionOf(call, "hll_sketch_union", kLgKOption, first), complexOf(kHllSketchType)};
          }};
}

/// Only a union can outgrow its parts, so the others just check their size.
Function thetaOperation(std::string_view name, std::string_view function, bool hasSize) {
  return {name, hasSize ? "constant integer, thetaSketch, thetaSketch, ..." : "thetaSketch, thetaSketch, ...",
          [=](Call& call) -> Typed {
            auto result = unionOf(call, function, kThetaSizeOption, hasSize ? 1 : 0);
            if (function != "theta_sketch_union") {
              result.arguments.erase(result.arguments.begin());
            }
            return {std::move(result), complexOf(kThetaSketchType)};
          }};
}

double pointAt(const Call& call, std::size_t at) {
  const auto point = std::get<double>(convert(call.constant(at), ValueType::Double));
  if (std::isnan(point)) {
    fail(ErrorKind::InvalidInput, "Argument {} cannot be NaN", at + 1);
  }
  return point;
}

double splitPointAt(const Call& call, std::size_t at) {
  if (at > 1 && pointAt(call, at) <= pointAt(call, at - 1)) {
    fail(ErrorKind::InvalidInput, "Each split point must be greater than the one before");
  }
  return pointAt(call, at);
}

Function ofQuantiles(std::string_view name, const Type& result, std::string_view function,
                     double (*numberAt)(const Call&, std::size_t)) {
  const auto* signature = result.kind == TypeKind::Array ? "quantilesDoublesSketch, constant number, ..."
                                                         : "quantilesDoublesSketch, constant number";
  return giving(name, signature, result, [=](Call& call) {
    auto summary = callOf(function, call.take(0));
    for (std::size_t at = 1; at < call.size(); ++at) {
      if (isNull(call.constant(at))) {
        return constantOfType({}, result).expr;
      }
      summary.arguments.push_back(Expr::literal(numberAt(call, at)));
    }
    return summary;
  });
}

Typed lowerDecodeComplex(Call& call) {
  static const std::map<std::string_view, std::optional<std::string> (*)(std::string_view)> kImports{
      {kHllSketchType, importHllSketch},
      {kThetaSketchType, importThetaSketch},
      {kQuantilesSketchType, importQuantileSketch}};
  if (isNull(call.constant(0))) {
    return {};
  }
  const auto import = kImports.find(call.text(0));
  if (import == kImports.end()) {
    fail(ErrorKind::InvalidInput, "The type must be {}, {} or {}, not [{}]", kHllSketchType, kThetaSketchType,
         kQuantilesSketchType, excerpt(call.text(0)));
  }
  if (!call.hasConstants) {
    return constantOfType({}, complexOf(import->first));
  }
  auto state = import->second(call.text(1));
  if (!state) {
    fail(ErrorKind::InvalidInput, "[{}] is not a {} in Base64", excerpt(call.text(1)), import->first);
  }
  return {callOf("state_literal", std::move(*state)), complexOf(import->first)};
}

}  // namespace

void checkHllType(const Call& call, std::size_t at) {
  if (isNull(call.constant(at))) {
    return;
  }
  if (const auto& type = call.text(at); type != "HLL_4" && type != "HLL_6" && type != "HLL_8") {
    fail(ErrorKind::InvalidInput, "Argument {} must be 'HLL_4', 'HLL_6' or 'HLL_8', not [{}]", at + 1,
         excerpt(type));
  }
}

double fractionAt(const Call& call, std::size_t at) {
  const auto fraction = pointAt(call, at);
  if (fraction < 0 || fraction > 1) {
    fail(ErrorKind::InvalidInput, "Argument {} must be from 0 to 1, not {}", at + 1, fraction);
  }
  return fraction;
}

Functions sketchFunctions() {
  const auto doubles = arrayOf(TypeKind::Double);
  return {
      direct("HLL_SKETCH_ESTIMATE", "HLLSketch[, boolean]", kDouble, "hll_sketch_estimate"),
      withBounds("HLL_SKETCH_ESTIMATE_WITH_ERROR_BOUNDS", "HLLSketch[, constant integer]", doubles,
                 "hll_sketch_estimate_with_error_bounds"),
      hllUnion("HLLSketch, ...", 0),
      hllUnion("constant integer, constant text, HLLSketch, ...", 2),
      direct("HLL_SKETCH_TO_STRING", "HLLSketch", kVarchar, "hll_sketch_to_string"),

      direct("THETA_SKETCH_ESTIMATE", "thetaSketch", kDouble, "theta_sketch_estimate"),
      withBounds("THETA_SKETCH_ESTIMATE_WITH_ERROR_BOUNDS", "thetaSketch, constant integer",
                 complexOf("json"), "theta_sketch_estimate_with_error_bounds"),
      thetaOperation("THETA_SKETCH_UNION", "theta_sketch_union", false),
      thetaOperation("THETA_SKETCH_UNION", "theta_sketch_union", true),
      thetaOperation("THETA_SKETCH_INTERSECT", "theta_sketch_intersect", false),
      thetaOperation("THETA_SKETCH_INTERSECT", "theta_sketch_intersect", true),
      thetaOperation("THETA_SKETCH_NOT", "theta_sketch_not", false),
      thetaOperation("THETA_SKETCH_NOT", "theta_sketch_not", true),

      ofQuantiles("DS_GET_QUANTILE", kDouble, "quantiles_sketch_quantile", fractionAt),
      ofQuantiles("DS_GET_QUANTILES", doubles, "quantiles_sketch_quantiles", fractionAt),
      ofQuantiles("DS_RANK", kDouble, "quantiles_sketch_rank", pointAt),
      ofQuantiles("DS_CDF", doubles, "quantiles_sketch_cdf", splitPointAt),
      ofQuantiles("DS_HISTOGRAM", doubles, "quantiles_sketch_histogram", splitPointAt),
      direct("DS_QUANTILE_SUMMARY", "quantilesDoublesSketch", kVarchar, "quantiles_sketch_to_string"),

      {"DECODE_BASE64_COMPLEX", "constant text, constant text", lowerDecodeComplex},
      {"COMPLEX_DECODE_BASE64", "constant text, constant text", lowerDecodeComplex},
  };
}

}  // namespace henge::sql::functions
