// One call, as its function sees it while it is bound to a table. The function asks for each argument once,
// in the form that it needs.
#pragma once

#include "query/expression/expr.hpp"
#include "query/expression/lists.hpp"
#include "query/expression/lookup_table.hpp"
#include "query/expression/row_wise.hpp"

namespace henge::expression {

class Binder;

class Call {
 public:
  Call(const Expr& expr, Binder& binder) : expr_(&expr), binder_(&binder) {}

  [[nodiscard]] const std::string& name() const { return expr_->name; }
  [[nodiscard]] std::size_t size() const { return expr_->arguments.size(); }

  /// One value a row: for a multi-value row, the expression is evaluated once for each value. Never FLOAT.
  [[nodiscard]] NodePtr scalar(std::size_t at) const;
  [[nodiscard]] std::vector<NodePtr> scalars(std::size_t first = 0) const;
  /// The same, converted. For an array type, a multi-value row is one array.
  [[nodiscard]] NodePtr as(std::size_t at, ValueType type) const;
  [[nodiscard]] std::vector<NodePtr> allAs(ValueType type) const;

  /// A multi-value row as one array, and anything else as it is.
  [[nodiscard]] NodePtr whole(std::size_t at) const;
  /// The same, with a scalar as an array of one.
  [[nodiscard]] NodePtr array(std::size_t at) const;
  /// As a column of its own, which may be multi-value.
  [[nodiscard]] NodePtr column(std::size_t at, std::optional<ValueType> type = std::nullopt) const;

  /// Null if it is left out. Refuses an argument that differs between rows.
  [[nodiscard]] Value constant(std::size_t at) const;
  [[nodiscard]] std::optional<std::string> constantText(std::size_t at) const;
  [[nodiscard]] bool constantFlag(std::size_t at) const { return constant(at) == truthValue(true); }

  [[nodiscard]] Lambda lambda(std::size_t at, std::vector<VariablePtr> variables) const;
  [[nodiscard]] LookupTable lookup(std::size_t at) const;

  [[nodiscard]] NodePtr rowWise(ValueType result, std::vector<NodePtr> arguments, RowFunction function,
                                Nulls nulls = Nulls::Propagate) const {
    return expression::rowWise(name(), result, std::move(arguments), std::move(function), nulls);
  }

  /// Calls work(), and names the function in what that throws.
  template <class Work>
  auto naming(Work work) const {
    try {
      return work();
    } catch (const Error& error) {
      reject(error.what());
    }
  }

  /// Throws InvalidInput, naming the function.
  [[noreturn]] void reject(std::string_view problem) const;

 private:
  [[nodiscard]] const Expr& argument(std::size_t at) const;

  const Expr* expr_;
  Binder* binder_;
};

}  // namespace henge::expression
