#include "query/sql/functions/registry.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace henge::sql {
namespace functions {
namespace {

using Role = Function::Role;

/// Of the types of a call's arguments, in an error.
constexpr std::size_t kMaxTypesShown = 8;

const std::map<std::string_view, Functions>& formsByName() {
  static const auto kForms = [] {
    std::map<std::string_view, Functions> forms;
    for (const auto family :
         {arithmeticOperators, comparisonOperators, conditionalFunctions, numberFunctions, textFunctions,
          timeFunctions, timeArithmetic, arrayFunctions, multiValueFunctions, addressFunctions,
          sketchFunctions, generalAggregates, pickingAggregates, collectingAggregates, sketchAggregates}) {
      for (auto& function : family()) {
        forms[function.name].push_back(std::move(function));
      }
    }
    return forms;
  }();
  return kForms;
}

std::optional<Role> roleOf(std::string_view name) {
  const auto forms = formsByName().find(name);
  return forms != formsByName().end() ? std::optional(forms->second[0].role) : std::nullopt;
}

std::string titleOf(const Function& function) {
  return fmt::format("{} [{}]", function.role == Role::Operator ? "Operator" : "Function", function.name);
}

const Function& chooseForm(const Functions& forms, std::span<const Typed> arguments) {
  const auto best = std::ranges::max_element(
      forms, {}, [&](const Function& form) { return form.signature.fitOf(arguments); });
  if (best->signature.fitOf(arguments) != Signature::Fit::None) {
    return *best;
  }
  std::vector<std::string> given;
  for (std::size_t at = 0; at < std::min(arguments.size(), kMaxTypesShown + 1); ++at) {
    given.push_back(at < kMaxTypesShown ? fullNameOf(arguments[at].type) : "...");
  }
  std::vector<std::string_view> taken;
  std::ranges::transform(forms, std::back_inserter(taken),
                         [](const auto& form) { return form.signature.text(); });
  fail(ErrorKind::InvalidInput, "{} cannot take ({}). It takes ({})", titleOf(*best), fmt::join(given, ", "),
       fmt::join(taken, ") or ("));
}

Typed lower(Call call) {
  if (const auto reason = refusalOf(call.name)) {
    fail(ErrorKind::InvalidInput, "Function [{}] is not supported: {}", call.name, *reason);
  }
  const bool aggregates = call.addAggregator != nullptr;
  if (!(aggregates ? isAggregateFunction : isScalarFunction)(call.name)) {
    fail(ErrorKind::InvalidInput, "There is no {} function [{}]", aggregates ? "aggregate" : "scalar",
         excerpt(call.name));
  }
  const auto& form = chooseForm(formsByName().at(call.name), call.arguments);
  if (call.distinct && form.role != Role::DistinctAggregate) {
    fail(ErrorKind::InvalidInput, "{} does not take DISTINCT", titleOf(form));
  }
  try {
    call.hasConstants = form.signature.convert(call.arguments, call.settings);
    return form.lower(call);
  } catch (const Error& error) {
    fail(error.kind(), "{}: {}", titleOf(form), error.what());
  }
}

}  // namespace

Function giving(std::string_view name, Signature signature, const Type& result,
                std::function<Expr(Call&)> lower) {
  return {name, std::move(signature), [result, lower = std::move(lower)](Call& call) {
            return call.hasConstants ? Typed{lower(call), result} : constantOfType({}, result);
          }};
}

Function direct(std::string_view name, Signature signature, const Type& result, std::string_view function) {
  return giving(name, std::move(signature), result,
                [function](Call& call) { return checked(Expr::call(function, call.takeAll())); });
}

Functions withRole(Function::Role role, Functions more, Functions functions) {
  for (auto& function : more) {
    function.role = role;
    functions.push_back(std::move(function));
  }
  return functions;
}

}  // namespace functions

bool isScalarFunction(std::string_view name) {
  const auto role = functions::roleOf(name);
  return role ? *role < functions::Role::Aggregate : functions::refusalOf(name).has_value();
}

bool isAggregateFunction(std::string_view name) {
  return functions::roleOf(name) >= functions::Role::Aggregate;
}

Typed callFunction(std::string_view name, std::vector<Typed> arguments, const Settings& settings) {
  return functions::lower({{std::string(name), std::move(arguments)}, settings});
}

Typed callAggregate(AggregateCall call, const AddAggregator& add, const Settings& settings) {
  return functions::lower({std::move(call), settings, &add});
}

std::vector<std::string_view> functionNames() {
  std::vector<std::string_view> names;
  for (const auto& [name, forms] : functions::formsByName()) {
    if (forms[0].role != functions::Role::Operator) {
      names.push_back(name);
    }
  }
  return names;
}

}  // namespace henge::sql
