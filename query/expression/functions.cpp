#include "query/expression/functions.hpp"

#include "query/expression/binder.hpp"
#include "query/expression/computed_column.hpp"

namespace henge {

ColumnPtr bindExpr(const Expr& expr, const Table& table) {
  if (auto column = expr.kind == Expr::Kind::Column ? table.find(expr.name) : nullptr) {
    return column;
  }
  expression::Binder binder(table, expression::Binder::Purpose::Evaluate);
  return expression::computeColumn(binder.bindRoot(expr), table.rows);
}

ColumnShape shapeOfExpr(const Expr& expr, const Table& table) {
  return expression::Binder(table, expression::Binder::Purpose::Check).bindRoot(expr)->shape();
}

}  // namespace henge
