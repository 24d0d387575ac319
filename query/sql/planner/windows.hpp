// The window functions of one SELECT.
#pragma once

#include "query/sql/planner/binder.hpp"

namespace henge::sql::planner {

/// One that is no aggregate.
bool isWindowFunction(std::string_view name);

class Windows {
 public:
  explicit Windows(const std::vector<std::pair<std::string, ast::Window>>& named) : named_(&named) {}

  Typed bind(const ast::Node& call, const Binder& binder);

  [[nodiscard]] bool empty() const { return windows_.empty(); }
  [[nodiscard]] bool isReadBy(const Expr& expr) const;

  /// Takes the joins of subqueries that compare a window function's value.
  std::vector<RightSide>& laterSubqueries() { return laterSubqueries_; }

  /// Once all is bound.
  void applyTo(Relation& relation, Planning& planning);

 private:
  /// The functions that one sort serves.
  struct Shared {
    std::string encoding{};
    std::vector<Typed> partitionBy{};
    std::vector<std::pair<ast::OrderItem, Typed>> orderBy{};
    std::vector<WindowFunction> functions{};
  };

  [[nodiscard]] ast::Window resolve(ast::Window window, std::size_t namedBefore) const;
  Shared& sharedBy(const ast::Window& window, const Binder& binder);
  std::string add(Shared& shared, WindowFunction function, Planning& planning);

  const std::vector<std::pair<std::string, ast::Window>>* named_;
  std::vector<Shared> windows_;
  /// The column of each function, by its window's encoding and its own.
  std::map<std::string, std::string> columns_;
  std::vector<RightSide> laterSubqueries_;
};

}  // namespace henge::sql::planner
