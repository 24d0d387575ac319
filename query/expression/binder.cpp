#include "query/expression/binder.hpp"

#include "base/text.hpp"
#include "query/expression/batch_charge.hpp"
#include "query/expression/cast.hpp"
#include "query/expression/coercion.hpp"
#include "query/expression/computed_column.hpp"
#include "query/expression/limits.hpp"
#include "query/expression/precompute.hpp"
#include "query/expression/registry.hpp"
#include "query/order/concatenate.hpp"

namespace henge::expression {
namespace {

constexpr std::size_t kBytesPerTerm = 256;
/// A constant has its text as a value and in a dictionary, and a function may keep a copy.
constexpr std::size_t kCopiesOfConstant = 3;

NodePtr bindLiteral(const Value& value) {
  if (isNull(value)) {
    return untypedNull();
  }
  if (std::holds_alternative<std::string>(value)) {
    return constantNode(value, ValueType::String);
  }
  return constantNode(value, std::holds_alternative<double>(value) ? ValueType::Double : ValueType::Long);
}

/// Live rows and results may share a dictionary with far more rows than their own.
ColumnPtr withTrimmedDictionary(ColumnPtr column) {
  if (column->type() != ValueType::State && column->dictionarySize().entries > column->valueCount() + 1) {
    return chargedColumn(copyRows(*column, sequence(column->rows())));
  }
  return column;
}

}  // namespace

NodePtr Binder::bindRoot(const Expr& expr) {
  auto node = bindColumn(expr, std::nullopt);
  if (!mapped_.empty()) {
    fail(ErrorKind::InvalidInput,
         "An expression gives an array for each value of multi-value [{}], and nested arrays are not "
         "supported",
         excerpt(mapped_[0].expr->name));
  }
  return isChecking() ? node : charged(std::move(node), terms_ * kBytesPerTerm);
}

NodePtr Binder::bindColumn(const Expr& expr, std::optional<ValueType> type) {
  auto outer = std::exchange(mapped_, {});
  auto node = expr.kind == Expr::Kind::Column ? bindStored(expr.name, type == ValueType::String) : bind(expr);
  const auto own = std::exchange(mapped_, std::move(outer));
  if (isArray(node->type()) && !own.empty()) {
    // An array for each value cannot be a row, but a function further out may reduce it to a scalar.
    mapped_.insert(mapped_.end(), own.begin(), own.end());
    return node;
  }
  if (!own.empty()) {
    std::vector<NodePtr> values;
    Lambda lambda{{}, std::move(node)};
    for (const auto& each : own) {
      values.push_back(each.values);
      lambda.variables.push_back(each.variable);
    }
    node = precompute(mapValues(std::move(values), std::move(lambda)));
  }
  return type ? castRowsTo(std::move(node), *type) : node;
}

NodePtr Binder::bindScalar(const Expr& expr) {
  for (const auto& known : mapped_) {
    if (isSameExpr(*known.expr, expr)) {
      return known.variable;
    }
  }
  auto node = bind(expr);
  if (!node->shape().multiValue) {
    return node;
  }
  mapped_.push_back({&expr, node, Variable::over(*node)});
  return mapped_.back().variable;
}

NodePtr Binder::bindBody(const Expr& lambda, std::span<const VariablePtr> variables) {
  const auto outer = variables_.size();
  for (std::size_t at = 0; at + 1 < lambda.arguments.size(); ++at) {
    variables_.emplace_back(lambda.arguments[at].name, variables[at]);
  }
  auto body = bindScalar(lambda.arguments.back());
  variables_.resize(outer);
  return body;
}

NodePtr Binder::bind(const Expr& expr) {
  ++terms_;
  const auto outer = std::exchange(argumentBytes_, 0);
  auto node = bindTerm(expr);
  const auto* text = std::get_if<std::string>(node->constant());
  argumentBytes_ = outer + (text != nullptr ? text->size() : 0);
  return node;
}

NodePtr Binder::bindTerm(const Expr& expr) {
  switch (expr.kind) {
    case Expr::Kind::Literal:
      return bindLiteral(expr.value);
    case Expr::Kind::Column:
      return bindStored(expr.name, false);
    case Expr::Kind::Variable:
      return bindVariable(expr.name);
    case Expr::Kind::Call:
      return bindCall(expr);
    default:
      fail(ErrorKind::InvalidInput, "A lambda or a lookup stands where a value is needed");
  }
}

NodePtr Binder::bindCall(const Expr& expr) {
  const auto* function = findFunction(expr.name);
  if (function == nullptr || expr.arguments.size() < function->arity.least) {
    fail(ErrorKind::InvalidInput, "There is no function [{}] of {}", excerpt(expr.name),
         counted(expr.arguments.size(), "argument"));
  }
  auto node = function->bind(Call(expr, *this));
  // A check runs without a deadline, so it leaves lambdas unevaluated, even over literals.
  if (isChecking() && !expr.arguments.empty() && expr.arguments[0].kind == Expr::Kind::Lambda) {
    return std::make_shared<const Variable>(node->shape());
  }
  node = precompute(charged(std::move(node), kCopiesOfConstant * argumentBytes_));
  if (const auto* text = std::get_if<std::string>(node->constant())) {
    constantBytes_ += text->size();
  }
  if (constantBytes_ > kMaxConstantBytes) {
    fail(ErrorKind::ResourceLimit, "An expression computes more than {} MiB from literals",
         kMaxConstantBytes / kMiB);
  }
  return node;
}

NodePtr Binder::bindStored(const std::string& name, bool asText) {
  auto column = table_->find(name);
  // Once rows are scanned, sorted or joined, a column that they lack is there as null text.
  if (!column || (column->shape().nullable && !column->shape().multiValue && isOnlyNullText(*column))) {
    return untypedNull();
  }
  // Numbers as text get a dictionary, so that functions of that text run once for each distinct number.
  asText = asText && isNumeric(column->type()) && !isChecking();
  auto& node = stored_[{name, asText}];
  if (!node && isChecking()) {
    node = std::make_shared<const Variable>(column->shape());
  } else if (!node) {
    node = Variable::of(asText ? castColumn(column, ValueType::String) : withTrimmedDictionary(column));
  }
  return node;
}

NodePtr Binder::bindVariable(const std::string& name) const {
  for (auto variable = variables_.rbegin(); variable != variables_.rend(); ++variable) {
    if (variable->first == name) {
      return variable->second;
    }
  }
  fail(ErrorKind::InvalidInput, "No lambda has the variable [{}]", excerpt(name));
}

}  // namespace henge::expression
