#include "query/filter/filter.hpp"

#include <map>

#include "query/expression/batch_charge.hpp"
#include "query/expression/functions.hpp"
#include "query/expression/work_scope.hpp"
#include "query/filter/column_filter.hpp"
#include "query/filter/conditions.hpp"

namespace henge {
namespace {

class AllFilters final : public RowFilter {
 public:
  explicit AllFilters(std::vector<RowFilterPtr> parts) : parts_(std::move(parts)) {
    readsRows_ = !std::ranges::stable_partition(parts_, std::not_fn(&RowFilter::readsRows)).empty();
    for (const auto& part : parts_) {
      heapBytes_ += kBytesPerPart + part->heapBytes();
    }
  }

  [[nodiscard]] bool readsRows() const override { return readsRows_; }
  [[nodiscard]] std::size_t heapBytes() const override { return heapBytes_; }

  void narrow(Selection& selection) const override {
    for (auto part = parts_.begin(); part != parts_.end() && !selection.empty(); ++part) {
      (*part)->narrow(selection);
      if ((part - parts_.begin() + 1) % kPartsBetweenStops == 0) {
        expression::WorkScope::throwIfStopped();
      }
    }
  }

 private:
  static constexpr std::ptrdiff_t kPartsBetweenStops = 64;
  static constexpr std::size_t kBytesPerPart = 128;

  std::vector<RowFilterPtr> parts_;
  bool readsRows_;
  std::size_t heapBytes_ = 0;
};

class Complement final : public RowFilter {
 public:
  explicit Complement(RowFilterPtr inner) : inner_(std::move(inner)) {}

  [[nodiscard]] bool readsRows() const override { return inner_->readsRows(); }
  [[nodiscard]] std::size_t heapBytes() const override { return inner_->heapBytes(); }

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

class ChargedFilter final : public RowFilter {
 public:
  ChargedFilter(RowFilterPtr inner, std::shared_ptr<Reservation> memory)
      : memory_(std::move(memory)), inner_(std::move(inner)) {}

  [[nodiscard]] bool readsRows() const override { return inner_->readsRows(); }
  void narrow(Selection& selection) const override { inner_->narrow(selection); }

 private:
  std::shared_ptr<Reservation> memory_;
  RowFilterPtr inner_;
};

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
    expression::BatchCharge charge;
    for (const auto& part : parts) {
      expression::WorkScope::throwIfStopped();
      bound.push_back(any ? complementOf(part(table)) : part(table));
      charge.add(bound.back()->heapBytes());
    }
    RowFilterPtr all = std::make_unique<const AllFilters>(std::move(bound));
    return any ? complementOf(std::move(all)) : std::move(all);
  };
}

Binder compileByType(const Expr& expr, bool unknownPasses) {
  return [subject = expr.arguments.at(0), forText = compileCondition(expr.arguments.at(1), unknownPasses),
          forNumbers = compileCondition(expr.arguments.at(2), unknownPasses)](const Table& table) {
    return isNumeric(shapeOfExpr(subject, table).type) ? forNumbers(table) : forText(table);
  };
}

Binder compilePredicate(const Expr& test, bool unknownPasses) {
  auto literals = literalsOf(test);
  const std::shared_ptr<const Predicate> predicate = makePredicate(test.name, literals);
  return [predicate, name = test.name, subject = test.arguments[0], literals = std::move(literals),
          unknownPasses](const Table& table) {
    return filterAtSource(bindExpr(subject, table), [&](ColumnPtr column) {
      if (isArray(column->type())) {
        return filterArrays(std::move(column), makeArrayTest(name, literals), unknownPasses);
      }
      return filterColumn(std::move(column), *predicate, unknownPasses);
    });
  };
}

/// What reads only one column is best evaluated whole, once for each of its values.
bool joinsColumns(const Expr& expr) {
  const bool isLogic = expr.isCallOf("and") || expr.isCallOf("or") || expr.isCallOf("not");
  return isLogic && columnsOf(expr).size() > 1;
}

/// The operators of an expression as those of a filter, over tests of their operands.
Expr splitLogic(const Expr& expr) {
  if (!joinsColumns(expr)) {
    // An operator takes an array for true by another rule than a filter, so the operand keeps one.
    return Expr::call("holds_operand", {conditions::allOf({expr})});
  }
  auto split = Expr::call(expr.name, {});
  std::ranges::transform(expr.arguments, std::back_inserter(split.arguments), splitLogic);
  return split;
}

/// Split, each operand can use its own column's bitmaps. That changes the meaning for multi-value rows.
Binder compileExpression(const Expr& expr, bool unknownPasses) {
  auto whole = compilePredicate(conditions::holds(expr), unknownPasses);
  if (!joinsColumns(expr)) {
    return whole;
  }
  return [expr, whole = std::move(whole),
          split = compileCondition(splitLogic(expr), unknownPasses)](const Table& table) {
    return shapeOfExpr(expr, table).multiValue ? whole(table) : split(table);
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
    return [subject = expr.arguments.at(0)](const Table& table) {
      return filterAtSource(bindExpr(subject, table), filterNulls);
    };
  }
  if (expr.isCallOf("holds_operand")) {
    return compilePredicate(conditions::holds(expr.arguments.at(0)), unknownPasses);
  }
  if (expr.isCallOf("holds")) {
    return compileExpression(expr.arguments.at(0), unknownPasses);
  }
  return isPredicate(expr) ? compilePredicate(expr, unknownPasses) : compileExpression(expr, unknownPasses);
}

Binder charging(Binder bind) {
  return [bind = std::move(bind)](const Table& table) -> RowFilterPtr {
    auto filter = bind(table);
    if (auto memory = expression::reserveUnlessSmall(filter->heapBytes())) {
      return std::make_unique<const ChargedFilter>(std::move(filter), std::move(memory));
    }
    return filter;
  };
}

}  // namespace

RowFilterPtr constantFilter(bool passes) {
  RowFilterPtr everything = std::make_unique<const AllFilters>(std::vector<RowFilterPtr>());
  return passes ? std::move(everything) : complementOf(std::move(everything));
}

Buffer<std::uint32_t> RowFilter::passingRows(std::size_t rows) const {
  Buffer<std::uint32_t> passed;
  for (std::uint32_t block = 0; block < blocksFor(rows); ++block) {
    Selection selection(block, rows);
    narrow(selection);
    selection.appendRows(passed);
  }
  return passed;
}

Condition::Condition(const std::optional<Expr>& expr)
    : bind_(std::make_shared<const Binder>(
          charging(compileCondition(expr ? *expr : conditions::allOf({}), false)))) {}

}  // namespace henge
