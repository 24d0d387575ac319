#include "query/expression/expr.hpp"

namespace henge {

void addColumnsOf(const Expr& expr, ColumnNames& names) {
  if (expr.kind == Expr::Kind::Column) {
    names.insert(expr.name);
  }
  for (const auto& argument : expr.arguments) {
    addColumnsOf(argument, names);
  }
}

void forEachNode(Expr& expr, const std::function<void(Expr&)>& visit) {
  for (auto& argument : expr.arguments) {
    forEachNode(argument, visit);
  }
  visit(expr);
}

}  // namespace henge
