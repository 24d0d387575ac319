#include "query/expression/registry.hpp"

namespace henge::expression {

Function simple(std::string_view name, ValueType result, std::vector<ValueType> parameters,
                Value (*compute)(const Row&), std::size_t optional, Nulls nulls) {
  const Arity arity{parameters.size() - optional, parameters.size()};
  return {name, arity, [=, parameters = std::move(parameters)](const Call& call) {
            std::vector<NodePtr> arguments;
            arguments.reserve(call.size());
            for (std::size_t at = 0; at < call.size(); ++at) {
              arguments.push_back(call.as(at, parameters.at(at)));
            }
            return call.rowWise(result, std::move(arguments), compute, nulls);
          }};
}

const std::map<std::string_view, Function>& allFunctions() {
  static const auto kFunctions = [] {
    std::map<std::string_view, Function> functions;
    for (const auto family : {
             arithmeticFunctions, addressFunctions,    arrayFunctions,      formatFunctions,
             lambdaFunctions,     mathFunctions,       membershipFunctions, patternFunctions,
             roundingFunctions,   stringFunctions,     timeFunctions,       timeTextFunctions,
             comparisonFunctions, extractionFunctions, logicFunctions,      typeFunctions,
             valueTestFunctions,  quantileFunctions,   sketchFunctions,     distinctFunctions,
         }) {
      for (const auto& function : family()) {
        if (!functions.emplace(function.name, function).second) {
          fail(ErrorKind::Internal, "Two families define the function [{}]", function.name);
        }
      }
    }
    return functions;
  }();
  return kFunctions;
}

const Function* findFunction(std::string_view name) {
  const auto found = allFunctions().find(name);
  return found != allFunctions().end() ? &found->second : nullptr;
}

}  // namespace henge::expression
