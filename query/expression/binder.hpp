// Turns an expression into typed nodes over the columns of one table.
#pragma once

#include <map>

#include "query/expression/expr.hpp"
#include "query/expression/lists.hpp"
#include "segment/table.hpp"

namespace henge::expression {

class Binder {
 public:
  enum class Purpose : std::uint8_t {
    Evaluate,
    Check,  ///< Finds types and errors, but reads no column and no lookup. The nodes cannot be evaluated.
  };

  Binder(const Table& table, Purpose purpose) : table_(&table), purpose_(purpose) {}

  [[nodiscard]] bool isChecking() const { return purpose_ == Purpose::Check; }

  /// A whole expression. Throws InvalidInput.
  NodePtr bindRoot(const Expr& expr);

  /// Multi-value if the expression is, or uses what is as a scalar.
  NodePtr bindColumn(const Expr& expr, std::optional<ValueType> type);
  /// What is multi-value becomes a variable, which the nearest bindColumn maps over.
  NodePtr bindScalar(const Expr& expr);
  NodePtr bindBody(const Expr& lambda, std::span<const VariablePtr> variables);

 private:
  struct Mapped {
    const Expr* expr;
    NodePtr values;
    VariablePtr variable;
  };

  NodePtr bind(const Expr& expr);
  NodePtr bindTerm(const Expr& expr);
  NodePtr bindCall(const Expr& expr);
  NodePtr bindStored(const std::string& name, bool asText);
  [[nodiscard]] NodePtr bindVariable(const std::string& name) const;

  const Table* table_;
  Purpose purpose_;
  std::map<std::pair<std::string, bool>, NodePtr> stored_;
  std::vector<std::pair<std::string_view, NodePtr>> variables_;
  std::vector<Mapped> mapped_;
  std::size_t constantBytes_ = 0;
  std::size_t terms_ = 0;
  /// Of the constant texts and arrays that the innermost call has asked for.
  std::size_t argumentBytes_ = 0;
};

}  // namespace henge::expression
