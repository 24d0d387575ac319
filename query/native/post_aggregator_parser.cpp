#include "query/native/post_aggregator_parser.hpp"

#include "query/expression/functions.hpp"
#include "query/expression/parser.hpp"
#include "query/native/common_fields.hpp"
#include "query/native/post_aggregator_types.hpp"

namespace henge::native {
namespace {

PostAggregate readArithmetic(const JsonField& field, const PostAggregatorInputs& inputs) {
  static const Choices<std::string_view> kFunctions{{"+", "add"},           {"-", "subtract"},
                                                    {"*", "multiply"},      {"/", "divide_or_zero"},
                                                    {"quotient", "divide"}, {"pow", "pow"}};
  auto call = Expr::call(field["fn"].choose(kFunctions), {});
  for (const auto& operand : operandsOf(field, 2)) {
    call.arguments.push_back(readOperand(operand, inputs).value);
  }
  return {std::move(call)};
}

template <ValueType kType>
PostAggregate readExtreme(const JsonField& field, const PostAggregatorInputs& inputs) {
  auto call = Expr::call(lowerCase(field["type"].text()).ends_with("greatest") ? "greatest" : "least", {});
  for (const auto& operand : operandsOf(field, 1)) {
    call.arguments.push_back(convertedTo(readOperand(operand, inputs).value, kType));
  }
  return {std::move(call)};
}

PostAggregate readFinalizingFieldAccess(const JsonField& field, const PostAggregatorInputs& inputs) {
  return {Expr::column(readOutputName(field["fieldName"], inputs.outputs))};
}

PostAggregate readFieldAccess(const JsonField& field, const PostAggregatorInputs& inputs) {
  const auto name = readOutputName(field["fieldName"], inputs.outputs);
  return {Expr::column(name), sketchNamed(name, inputs)};
}

PostAggregate readConstant(const JsonField& field, const PostAggregatorInputs& /*inputs*/) {
  return {Expr::literal(field["value"].number())};
}

/// An output is its final value, except as the argument of a function that takes a sketch.
void passSketchesAsStates(Expr& expr, const PostAggregatorInputs& inputs) {
  forEachNode(expr, [&](Expr& node) {
    const bool takesSketch = node.kind == Expr::Kind::Call && (node.name.starts_with("hll_sketch_") ||
                                                               node.name.starts_with("theta_sketch_") ||
                                                               node.name.starts_with("hyper_unique_"));
    if (takesSketch && node.arguments[0].kind == Expr::Kind::Column) {
      if (auto sketch = sketchNamed(node.arguments[0].name, inputs)) {
        node.arguments[0] = std::move(sketch->state);
      }
    }
  });
}

PostAggregate readExpression(const JsonField& field, const PostAggregatorInputs& inputs) {
  auto expr = field["expression"].parsed(parseExpression);
  for (const auto& name : columnsOf(expr)) {
    checkOutputName(field["expression"], name, inputs.outputs);
  }
  passSketchesAsStates(expr, inputs);
  const auto type = readOutputType(field);
  return {type ? convertedTo(std::move(expr), *type) : std::move(expr)};
}

}  // namespace

std::vector<JsonField> operandsOf(const JsonField& field, std::size_t least) {
  constexpr std::size_t kMaxOperands = 1000;
  auto operands = field["fields"].items();
  if (operands.size() < least || operands.size() > kMaxOperands) {
    field["fields"].reject(fmt::format("must list {} to {} post-aggregators", least, kMaxOperands));
  }
  return operands;
}

PostAggregate readOperand(const JsonField& field, const PostAggregatorInputs& inputs) {
  static const auto kTypes = [] {
    PostAggregatorTypes types{{"arithmetic", readArithmetic},
                              {"fieldAccess", readFieldAccess},
                              {"finalizingFieldAccess", readFinalizingFieldAccess},
                              {"constant", readConstant},
                              {"expression", readExpression},
                              {"doubleGreatest", readExtreme<ValueType::Double>},
                              {"doubleLeast", readExtreme<ValueType::Double>},
                              {"longGreatest", readExtreme<ValueType::Long>},
                              {"longLeast", readExtreme<ValueType::Long>}};
    std::ranges::copy(sketchPostAggregators(), std::back_inserter(types));
    return types;
  }();
  return field.required()["type"].choose(kTypes)(field, inputs);
}

std::vector<NamedExpr> readPostAggregator(const JsonField& field, const PostAggregatorInputs& inputs) {
  const auto name = field["name"].text();
  auto [value, sketch, shown] = readOperand(field, inputs);
  std::vector<NamedExpr> columns;
  if (sketch) {
    columns.push_back({stateColumnOf(name), std::move(sketch->state)});
  }
  columns.push_back({name, std::move(value)});
  return columns;
}

}  // namespace henge::native
