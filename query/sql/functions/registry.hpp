// SQL's functions and operators. Each family lists its own, in a file under families/:
//
//   direct("LEFT", "text, integer", kVarchar, "left")
//   giving("STRPOS", "text, text", kInteger, [](Call& call) { return callOf("plus", ...); })
//   {"ABS", "number", [](Call& call) -> Typed { ... }}
//
// A name may have several forms. A call takes the first that it fits as it is, or else the first that it can
// be converted to.
#pragma once

#include "query/sql/functions/call.hpp"
#include "query/sql/functions/signature.hpp"

namespace henge::sql::functions {

struct Function {
  enum class Role : std::uint8_t {
    Scalar,
    Operator,  ///< Or any other form that users do not call by name.
    Aggregate,
    DistinctAggregate,  ///< One that also takes DISTINCT.
  };

  /// In upper case.
  std::string_view name;
  Signature signature;
  /// Throws InvalidInput, to which the function's name is then added.
  std::function<Typed(Call&)> lower;
  Role role = Role::Scalar;
};

using Functions = std::vector<Function>;

/// Its result always has that type, and is null if a constant that it needs is.
Function giving(std::string_view name, Signature signature, const Type& result,
                std::function<Expr(Call&)> lower);

/// The engine's `function` of the same arguments.
Function direct(std::string_view name, Signature signature, const Type& result, std::string_view function);

/// `functions`, and then `more` in that role.
Functions withRole(Function::Role role, Functions more, Functions functions = {});

/// Why a function of Druid's is not offered. Null for any other name.
std::optional<std::string_view> refusalOf(std::string_view name);

// The families. A new one is also listed in registry.cpp.
Functions arithmeticOperators();
Functions comparisonOperators();
Functions conditionalFunctions();
Functions numberFunctions();
Functions textFunctions();
Functions timeFunctions();
Functions timeArithmetic();
Functions arrayFunctions();
Functions multiValueFunctions();
Functions addressFunctions();
Functions sketchFunctions();
Functions generalAggregates();
Functions pickingAggregates();
Functions collectingAggregates();
Functions sketchAggregates();

}  // namespace henge::sql::functions
