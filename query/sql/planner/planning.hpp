// What all parts of one statement's planning share.
#pragma once

#include "query/sql/functions/functions.hpp"
#include "query/sql/ingestion/external_table.hpp"
#include "query/sql/planner/planner.hpp"

namespace henge::sql::planner {

using ast::failAt;
using NodeKind = ast::Node::Kind;

/// Of a select list as written, an ORDER BY, a PARTITION BY and a row of VALUES. Columns are found by
/// search, so wider ones would take quadratic time.
inline constexpr std::size_t kMaxListItems = 4096;

void checkListLength(std::size_t items, std::string_view list, ast::Position position);

struct Binder;

class Planning {
 public:
  /// What a plan has cost so far. A WITH is paid for at each use, since each use is a copy.
  struct Size {
    std::size_t parts = 0;
    std::size_t terms = 0;
  };

  Planning(const Catalog& catalog, const Settings& settings, std::optional<std::span<const Typed>> parameters,
           std::size_t parameterCount);

  [[nodiscard]] const Catalog& catalog() const { return catalog_; }
  [[nodiscard]] const Settings& settings() const { return settings_; }

  /// For a column of the plan. No stored column's name starts with one of these.
  std::string freshName();

  [[nodiscard]] bool onlyDescribes() const { return !parameters_; }
  [[nodiscard]] Typed valueOf(const ast::Node& parameter) const;
  /// Does nothing unless the node is a parameter.
  void noteUse(const ast::Node& node, const Type& type);
  [[nodiscard]] const std::vector<Type>& parameterTypes() const { return parameterTypes_; }

  [[nodiscard]] Size size() const { return size_; }
  /// Throws past a limit.
  void grow(Size more, ast::Position position);

  /// Those of the expressions whose subqueries are being planned, the outermost first.
  std::vector<const Binder*>& enclosing() { return enclosing_; }

  /// Null unless the statement is an INSERT or REPLACE.
  std::optional<std::vector<ExternalTable>>& externals() { return externals_; }

 private:
  const Catalog& catalog_;
  const Settings& settings_;
  std::optional<std::span<const Typed>> parameters_;
  std::vector<Type> parameterTypes_;
  std::string namePrefix_ = "$";
  std::size_t names_ = 0;
  Size size_;
  std::vector<const Binder*> enclosing_;
  std::optional<std::vector<ExternalTable>> externals_;
};

/// Its nodes, with a long literal counted as many.
std::size_t termsOf(const Expr& expr);

/// Runs `work`, and gives the position to invalid input that it throws without one.
template <class Work>
auto blaming(ast::Position position, Work work) {
  try {
    return work();
  } catch (const ast::SqlError&) {
    throw;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::InvalidInput) {
      throw;
    }
    throw ast::SqlError(position, error.what());
  }
}

}  // namespace henge::sql::planner
