#include "query/native/post_aggregator_parser.hpp"

#include "query/native/filter_parser.hpp"

namespace henge::native {
namespace {

Expr readOperand(const JsonField& field, const std::vector<std::string>& outputs);

Expr readArithmetic(const JsonField& field, const std::vector<std::string>& outputs) {
  static const Choices<std::string_view> kFunctions{{"+", "add"},           {"-", "subtract"},
                                                    {"*", "multiply"},      {"/", "divide_or_zero"},
                                                    {"quotient", "divide"}, {"pow", "pow"}};
  auto call = Expr::call(field["fn"].choose(kFunctions), {});
  for (const auto& operand : field["fields"].items()) {
    call.arguments.push_back(readOperand(operand, outputs));
  }
  constexpr std::size_t kMaxOperands = 1000;
  if (call.arguments.size() < 2 || call.arguments.size() > kMaxOperands) {
    field["fields"].reject(fmt::format("must list 2 to {} post-aggregators", kMaxOperands));
  }
  return call;
}

Expr readFieldAccess(const JsonField& field, const std::vector<std::string>& outputs) {
  return Expr::column(readOutputName(field["fieldName"], outputs));
}

Expr readConstant(const JsonField& field, const std::vector<std::string>& /*outputs*/) {
  return Expr::literal(field["value"].number());
}

Expr readOperand(const JsonField& field, const std::vector<std::string>& outputs) {
  static const Choices<Expr (*)(const JsonField&, const std::vector<std::string>&)> kTypes{
      {"arithmetic", readArithmetic},
      {"fieldAccess", readFieldAccess},
      {"finalizingFieldAccess", readFieldAccess},
      {"constant", readConstant}};
  return field["type"].choose(kTypes)(field, outputs);
}

}  // namespace

std::vector<NamedExpr> readPostAggregator(const JsonField& field, const PostAggregatorInputs& inputs) {
  return {{field["name"].text(), readOperand(field, inputs.outputs)}};
}

}  // namespace henge::native
