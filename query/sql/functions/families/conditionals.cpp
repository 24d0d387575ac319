// CASE, and the other functions that give one of their arguments.
#include "query/sql/functions/comparing.hpp"
#include "query/sql/functions/registry.hpp"

namespace henge::sql::functions {
namespace {

/// The arguments from `first` on are pairs that end in a result, and then one more result.
Typed lowerBranches(Call& call, std::string_view function, std::size_t first) {
  const auto isResult = [&](std::size_t at) {
    return at + 1 == call.size() || (at > first && (at - first) % 2 == 1);
  };
  Type type;
  for (auto at = first; at < call.size(); ++at) {
    type = isResult(at) ? commonTypeOf(std::array{type, call.type(at)}) : type;
  }
  auto cases = callOf(function);
  for (std::size_t at = 0; at < call.size(); ++at) {
    cases.arguments.push_back(isResult(at) ? call.takeAs(at, type) : call.take(at));
  }
  return type.kind == TypeKind::Null ? Typed() : narrowedTo(std::move(cases), type);
}

Typed lowerSearchedCase(Call& call) {
  for (std::size_t at = 0; at + 1 < call.size(); at += 2) {
    call.arguments[at].expr = asBoolean({call.take(at), call.type(at)}, "WHEN", call.settings);
  }
  return lowerBranches(call, "case_searched", 0);
}

Typed lowerSimpleCase(Call& call) {
  std::vector<Typed> values;
  for (std::size_t at = 1; at + 1 < call.size(); at += 2) {
    values.push_back({call.take(at), call.type(at)});
  }
  alignForComparing(call.arguments[0], values, call.settings);
  for (std::size_t at = 0; at < values.size(); ++at) {
    call.arguments[(2 * at) + 1] = std::move(values[at]);
  }
  return lowerBranches(call, "case_simple", 1);
}

Typed lowerNullIf(Call& call) {
  const auto type = call.type(0);
  const auto unlessEqual = [&](const Expr& value) {
    Typed subject{value, type};
    alignForComparing(subject, {&call.arguments[1], 1}, call.settings);
    return callOf("case_searched", callOf("eq", std::move(subject.expr), call.take(1)),
                  constantOfType({}, type).expr, value);
  };
  return narrowedTo(reusing(call.take(0), unlessEqual), type);
}

Function choosing(std::string_view name, Signature signature, std::string_view function) {
  return {name, std::move(signature), [function](Call& call) {
            const auto type = call.commonType();
            auto choice = callOf(function);
            for (std::size_t at = 0; at < call.size(); ++at) {
              choice.arguments.push_back(call.takeAs(at, type));
            }
            return type.kind == TypeKind::Null ? Typed() : narrowedTo(std::move(choice), type);
          }};
}

}  // namespace

Functions conditionalFunctions() {
  return withRole(Function::Role::Operator,
                  {
                      {"CASE", "any, any, any, ...", lowerSearchedCase},
                      {"CASE OF", "any, any, any, any, ...", lowerSimpleCase},
                  },
                  {
                      {"NULLIF", "any, any", lowerNullIf},
                      choosing("COALESCE", "any, ...", "coalesce"),
                      choosing("NVL", "any, any", "coalesce"),
                      choosing("IFNULL", "any, any", "coalesce"),
                      choosing("GREATEST", "[scalar, ...]", "greatest"),
                      choosing("LEAST", "[scalar, ...]", "least"),
                  });
}

}  // namespace henge::sql::functions
