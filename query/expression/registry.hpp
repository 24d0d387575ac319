// The functions that expressions can call, whichever front end wrote them. Each family lists its own, in a
// file under families/. Conditions that only filters can test are in filter/conditions.hpp.
//
//   simple("strlen", Long, {String}, [](const Row& row) -> Value { return lengthOf(row.text(0)); })
//
// A function whose types vary, or that prepares something from a constant, has a `bind` of its own:
//
//   {"rank", {2, 2}, [](const Call& call) {
//      return call.rowWise(Double, {call.as(0, State)}, [of = call.constant(1)](const Row& row) { ... });
//    }}
#pragma once

#include "query/expression/call.hpp"

namespace henge::expression {

struct Arity {
  static constexpr std::size_t kAny = SIZE_MAX;

  std::size_t least = 0;
  std::size_t most = kAny;
};

struct Function {
  /// In lower case.
  std::string_view name;
  /// As a front end must call it.
  Arity arity;
  /// Called for each table, and by checkExpr. Throws InvalidInput.
  std::function<NodePtr(const Call&)> bind;
  /// An operator, or what a spec is lowered to: users cannot call it by name.
  bool isInternal = false;
};

using Functions = std::vector<Function>;

/// Its arguments are converted to the types of `parameters`, of which the last `optional` may be left out.
Function simple(std::string_view name, ValueType result, std::vector<ValueType> parameters,
                Value (*compute)(const Row&), std::size_t optional = 0, Nulls nulls = Nulls::Propagate);

inline Function internal(Function function) {
  function.isInternal = true;
  return function;
}

/// Null if there is none.
const Function* findFunction(std::string_view name);
const std::map<std::string_view, Function>& allFunctions();

// The families. A new one is also listed in registry.cpp.
Functions arithmeticFunctions();
Functions addressFunctions();
Functions arrayFunctions();
Functions formatFunctions();
Functions lambdaFunctions();
Functions mathFunctions();
Functions membershipFunctions();
Functions patternFunctions();
Functions roundingFunctions();
Functions stringFunctions();
Functions timeFunctions();
Functions timeTextFunctions();
Functions comparisonFunctions();
Functions extractionFunctions();
Functions logicFunctions();
Functions typeFunctions();
Functions valueTestFunctions();
Functions quantileFunctions();
Functions sketchFunctions();
Functions distinctFunctions();

}  // namespace henge::expression
