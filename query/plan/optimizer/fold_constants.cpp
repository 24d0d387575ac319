#include "query/expression/batch.hpp"
#include "query/expression/functions.hpp"
#include "query/expression/limits.hpp"
#include "query/plan/optimizer/rules.hpp"

namespace henge::optimizer {
namespace {

/// Null where no literal says the same: a null and a float would lose their types.
std::optional<Expr> literalFor(const Expr& constant) {
  const auto column = bindExpr(constant, Table{1});
  const auto type = column->type();
  if (column->shape().multiValue || type == ValueType::Float || type == ValueType::State ||
      type == ValueType::Json) {
    return std::nullopt;
  }
  Value value = expression::Batch::of(*column).valueAt(0);
  if (isNull(value)) {
    return std::nullopt;
  }
  return isArray(type) ? Expr::encodedArray(std::move(value), type) : Expr::literal(std::move(value));
}

class ConstantFolder {
 public:
  void fold(Expr& expr) {
    if (foldParts(expr)) {
      replace(expr);
    }
  }

 private:
  /// True, and with nothing changed, if the whole is constant.
  bool foldParts(Expr& expr) {
    std::vector<Expr*> constants;
    for (Expr& argument : expr.arguments) {
      if (foldParts(argument)) {
        constants.push_back(&argument);
      }
    }
    if (constants.size() == expr.arguments.size() &&
        (expr.kind == Expr::Kind::Literal || expr.kind == Expr::Kind::Call)) {
      return true;
    }
    for (Expr* constant : constants) {
      replace(*constant);
    }
    return false;
  }

  void replace(Expr& constant) {
    if (constant.kind == Expr::Kind::Literal || constant.isCallOf("array_literal") ||
        bytes_ > expression::kMaxValueBytes) {
      return;
    }
    auto literal = attempt([&] { return literalFor(constant); });
    if (literal.ok() && literal.value()) {
      constant = std::move(*literal.value());
      const Value& value = constant.arguments.empty() ? constant.value : constant.arguments[0].value;
      const auto* text = std::get_if<std::string>(&value);
      bytes_ += text != nullptr ? text->size() : 0;
    }
  }

  /// Of the texts and arrays computed so far, which travel with the plan.
  std::size_t bytes_ = 0;
};

}  // namespace

void foldConstants(Plan& plan) {
  ConstantFolder folder;
  forEachExpr(plan, [&](Expr& expr) { folder.fold(expr); });
}

void foldConstants(Expr& expr) {
  ConstantFolder().fold(expr);
}

}  // namespace henge::optimizer
