// Comparisons and logic. They keep the plain shapes that the optimizer turns into index lookups.
#include "query/sql/functions/comparing.hpp"
#include "query/sql/functions/registry.hpp"

namespace henge::sql::functions {
namespace {

void alignArguments(Call& call) {
  alignForComparing(call.arguments[0], std::span(call.arguments).subspan(1), call.settings);
}

Function comparison(std::string_view name, std::string_view function) {
  return giving(name, "any, any", kBoolean, [function](Call& call) {
    alignArguments(call);
    return Expr::call(function, call.takeAll());
  });
}

Function logical(std::string_view name, Signature signature, std::string_view function) {
  return giving(name, std::move(signature), kBoolean,
                [function](Call& call) { return Expr::call(function, call.takeAll()); });
}

Expr lowerBetween(Call& call) {
  alignArguments(call);
  return reusing(call.take(0), [&](const Expr& subject) {
    return callOf("and", callOf("ge", subject, call.take(1)), callOf("le", subject, call.take(2)));
  });
}

/// The values are all texts or all numbers, and none is null.
Expr listOfCandidates(std::vector<Value> values, ValueType subject) {
  const auto isDouble = [](const Value& value) { return std::holds_alternative<double>(value); };
  auto type = std::holds_alternative<std::string>(values[0]) ? ValueType::String : ValueType::Long;
  if (subject == ValueType::Long) {
    // Those that a long can equal have become longs.
    std::erase_if(values, isDouble);
  } else if (std::ranges::any_of(values, isDouble)) {
    type = ValueType::Double;
    std::ranges::transform(values, values.begin(), [&](const Value& value) { return convert(value, type); });
    // They are equal, but a list tells them apart.
    if (std::ranges::find(values, Value(0.0)) != values.end()) {
      values.insert(values.end(), {0.0, -0.0});
    }
  }
  return Expr::array(values, type);
}

Expr lowerIn(Call& call) {
  if (call.type(0).kind == TypeKind::Null) {
    return constantOfType({}, kBoolean).expr;
  }
  alignArguments(call);
  std::vector<Value> constants;
  std::vector<Expr> others;
  bool hasNull = false;
  for (auto& candidate : call.takeAll(1)) {
    if (candidate.kind != Expr::Kind::Literal) {
      others.push_back(std::move(candidate));
    } else if (isNull(candidate.value)) {
      hasNull = true;
    } else {
      constants.push_back(std::move(candidate.value));
    }
  }
  const auto test = [&](const Expr& subject) {
    auto any = callOf("or");
    if (!constants.empty()) {
      any.arguments.push_back(callOf("scalar_in_array", subject,
                                     listOfCandidates(std::move(constants), valueTypeOf(call.type(0)))));
    }
    for (auto& other : others) {
      any.arguments.push_back(callOf("eq", subject, std::move(other)));
    }
    if (hasNull) {
      any.arguments.push_back(constantOfType({}, kBoolean).expr);
    }
    return any.arguments.size() == 1 ? std::move(any.arguments[0]) : std::move(any);
  };
  return others.empty() ? test(call.take(0)) : reusing(call.take(0), test);
}

}  // namespace

Functions comparisonOperators() {
  return withRole(Function::Role::Operator, {
                                                comparison("=", "eq"),
                                                comparison("<>", "ne"),
                                                comparison("<", "lt"),
                                                comparison("<=", "le"),
                                                comparison(">", "gt"),
                                                comparison(">=", "ge"),
                                                comparison("IS DISTINCT FROM", "isdistinctfrom"),
                                                comparison("IS NOT DISTINCT FROM", "notdistinctfrom"),
                                                giving("BETWEEN", "any, any, any", kBoolean, lowerBetween),
                                                giving("IN", "any, any, ...", kBoolean, lowerIn),
                                                direct("LIKE", "text, text[, text]", kBoolean, "like"),
                                                logical("AND", "boolean, ...", "and"),
                                                logical("OR", "boolean, ...", "or"),
                                                logical("NOT", "boolean", "not"),
                                                logical("IS NULL", "any", "isnull"),
                                                logical("IS NOT NULL", "any", "notnull"),
                                                logical("IS TRUE", "boolean", "istrue"),
                                                logical("IS NOT TRUE", "boolean", "nottrue"),
                                                logical("IS FALSE", "boolean", "isfalse"),
                                                logical("IS NOT FALSE", "boolean", "notfalse"),
                                            });
}

}  // namespace henge::sql::functions
