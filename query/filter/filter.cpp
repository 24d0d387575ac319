#include "query/filter/filter.hpp"

#include "query/expression/functions.hpp"
#include "query/filter/column_filter.hpp"
#include "query/filter/conditions.hpp"

namespace henge {
namespace {

class AllFilters final : public RowFilter {
 public:
  explicit AllFilters(std::vector<RowFilterPtr> parts) : parts_(std::move(parts)) {}

  void narrow(Selection& selection) const override {
    for (auto part = parts_.begin(); part != parts_.end() && !selection.empty(); ++part) {
      (*part)->narrow(selection);
    }
  }

 private:
  std::vector<RowFilterPtr> parts_;
};

class Complement final : public RowFilter {
 public:
  explicit Complement(RowFilterPtr inner) : inner_(std::move(inner)) {}

  void narrow(Selection& selection) const override {
    auto passed = selection;
    inner_->narrow(passed);
    selection.keep(selection.mask().without(passed.mask()));
  }

 private:
  RowFilterPtr inner_;
};

RowFilterPtr complementOf(RowFilterPtr filter) {
  return std::make_unique<const Complement>(std::move(filter));
}

using Binder = std::function<RowFilterPtr(const Table&)>;

Binder compileCondition(const Expr& expr, bool unknownPasses);

/// OR is NOT of the AND of NOTs, which tests each part only on the rows that no earlier part passed.
Binder compileJunction(const Expr& expr, bool unknownPasses) {
  std::vector<Binder> parts;
  parts.reserve(expr.arguments.size());
  for (const auto& argument : expr.arguments) {
    parts.push_back(compileCondition(argument, unknownPasses));
  }
  return [parts = std::move(parts), any = expr.name == "or"](const Table& table) {
    std::vector<RowFilterPtr> bound;
    bound.reserve(parts.size());
    for (const auto& part : parts) {
      bound.push_back(any ? complementOf(part(table)) : part(table));
    }
    RowFilterPtr all = std::make_unique<const AllFilters>(std::move(bound));
    return any ? complementOf(std::move(all)) : std::move(all);
  };
}

Binder compilePredicate(const Expr& call, bool nullPasses) {
  const std::shared_ptr<const Predicate> test = makePredicate(call);
  return [test, subject = call.arguments[0], nullPasses](const Table& table) {
    return filterColumn(bindExpr(subject, table), *test, nullPasses);
  };
}

/// Three values need only one mask: NOT x is true on the rows where x is neither true nor unknown.
Binder compileCondition(const Expr& expr, bool unknownPasses) {
  if (expr.name == "and" || expr.name == "or") {
    return compileJunction(expr, unknownPasses);
  }
  if (expr.name == "not") {
    return [inner = compileCondition(expr.arguments.at(0), !unknownPasses)](const Table& table) {
      return complementOf(inner(table));
    };
  }
  if (expr.name == "is_true") {
    return compileCondition(expr.arguments.at(0), false);
  }
  if (expr.name == "is_null") {
    return compilePredicate(conditions::oneOf(expr.arguments.at(0), {}), true);
  }
  return compilePredicate(expr, unknownPasses);
}

}  // namespace

RowFilterPtr constantFilter(bool passes) {
  RowFilterPtr everything = std::make_unique<const AllFilters>(std::vector<RowFilterPtr>());
  return passes ? std::move(everything) : complementOf(std::move(everything));
}

Condition::Condition(const std::optional<Expr>& expr)
    : bind_(compileCondition(expr ? *expr : conditions::allOf({}), false)) {}

}  // namespace henge
