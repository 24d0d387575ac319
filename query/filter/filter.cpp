#include "query/filter/filter.hpp"

#include <map>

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

/// The `in` test of a column that this part of a junction holds: bare in an OR, negated in an AND.
template <class AnyExpr>
AnyExpr* valueTestIn(AnyExpr& part, bool any) {
  auto* test = &part;
  if (!any) {
    test = part.isCallOf("not") ? &part.arguments.at(0) : nullptr;
  }
  return test != nullptr && test->isCallOf("in") && test->arguments.size() > 1 &&
                 test->arguments[0].kind == Expr::Kind::Column
             ? test
             : nullptr;
}

/// Clients spell a list of values as thousands of selectors, each of which would take a pass and a bitmap of
/// its own. Tests of text and tests of numbers stay apart, because they compare differently.
std::vector<Expr> joinValueTests(const Expr& junction) {
  const bool any = junction.isCallOf("or");
  std::vector<Expr> parts;
  std::map<std::pair<std::string_view, bool>, std::size_t> places;
  for (const auto& part : junction.arguments) {
    if (const auto* test = valueTestIn(part, any)) {
      const bool ofText = std::holds_alternative<std::string>(test->arguments[1].value);
      const auto [place, isFirst] = places.try_emplace({test->arguments[0].name, ofText}, parts.size());
      if (!isFirst) {
        auto& joined = valueTestIn(parts[place->second], any)->arguments;
        joined.insert(joined.end(), test->arguments.begin() + 1, test->arguments.end());
        continue;
      }
    }
    parts.push_back(part);
  }
  return parts;
}

/// OR is NOT of the AND of NOTs, which tests each part only on the rows that no earlier part passed.
Binder compileJunction(const Expr& expr, bool unknownPasses) {
  std::vector<Binder> parts;
  for (const auto& argument : joinValueTests(expr)) {
    parts.push_back(compileCondition(argument, unknownPasses));
  }
  return [parts = std::move(parts), any = expr.isCallOf("or")](const Table& table) {
    std::vector<RowFilterPtr> bound;
    bound.reserve(parts.size());
    for (const auto& part : parts) {
      bound.push_back(any ? complementOf(part(table)) : part(table));
    }
    RowFilterPtr all = std::make_unique<const AllFilters>(std::move(bound));
    return any ? complementOf(std::move(all)) : std::move(all);
  };
}

Binder compileByType(const Expr& expr, bool unknownPasses) {
  return [subject = expr.arguments.at(0), forText = compileCondition(expr.arguments.at(1), unknownPasses),
          forNumbers = compileCondition(expr.arguments.at(2), unknownPasses)](const Table& table) {
    return isNumeric(bindExpr(subject, table)->type()) ? forNumbers(table) : forText(table);
  };
}

Binder compilePredicate(const Expr& call, bool nullPasses) {
  const std::shared_ptr<const Predicate> test = makePredicate(call);
  if (!test) {
    return compilePredicate(conditions::holds(call), nullPasses);
  }
  return [test, subject = call.arguments[0], nullPasses](const Table& table) {
    return filterColumn(bindExpr(subject, table), *test, nullPasses);
  };
}

/// Three values need only one mask: NOT x is true on the rows where x is neither true nor unknown.
Binder compileCondition(const Expr& expr, bool unknownPasses) {
  if (expr.isCallOf("and") || expr.isCallOf("or")) {
    return compileJunction(expr, unknownPasses);
  }
  if (expr.isCallOf("not")) {
    return [inner = compileCondition(expr.arguments.at(0), !unknownPasses)](const Table& table) {
      return complementOf(inner(table));
    };
  }
  if (expr.isCallOf("is_true")) {
    return compileCondition(expr.arguments.at(0), false);
  }
  if (expr.isCallOf("by_type")) {
    return compileByType(expr, unknownPasses);
  }
  if (expr.isCallOf("is_null")) {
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
