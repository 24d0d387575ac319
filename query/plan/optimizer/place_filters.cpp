#include "query/filter/conditions.hpp"
#include "query/plan/optimizer/joins.hpp"
#include "query/plan/optimizer/rules.hpp"
#include "query/plan/optimizer/time_conditions.hpp"

namespace henge::optimizer {
namespace {

/// Narrows the scan's intervals, and gives the conjuncts that this does not settle.
Conjuncts narrowIntervals(Scan& scan, Conjuncts filter) {
  Conjuncts rest;
  Intervals excluded;
  for (Expr& conjunct : filter) {
    const PassingTimes times = timesPassing(conjunct);
    std::ranges::copy(subtract({kEternity}, times.intervals), std::back_inserter(excluded));
    if (!times.isExact) {
      rest.push_back(std::move(conjunct));
    }
  }
  scan.intervals = subtract(scan.intervals, condense(std::move(excluded)));
  return rest;
}

/// Whether a multi-value row passes if any one of its values would pass alone.
bool passesByAnyValue(const Expr& test) {
  if (test.isCallOf("or")) {
    return std::ranges::all_of(test.arguments, passesByAnyValue);
  }
  if (const auto comparison = comparisonIn(test)) {
    return comparison->subject->kind == Expr::Kind::Column && !test.isCallOf("ne");
  }
  return (test.isCallOf("scalar_in_array") || test.isCallOf("like")) &&
         test.arguments[0].kind == Expr::Kind::Column &&
         std::ranges::all_of(std::span(test.arguments).subspan(1),
                             [](const Expr& argument) { return columnsOf(argument).empty(); });
}

/// A number computed from a multi-value row is as many numbers.
bool mayBeMultiValue(const GroupKey& key) {
  return key.expr.kind == Expr::Kind::Column ? key.type == ValueType::String
                                             : columnsOf(key.expr) != ColumnNames{std::string(kTimeColumn)};
}

class FilterPlacer {
 public:
  /// `filter` is to be applied to the plan's rows.
  void place(Plan& plan, Conjuncts filter) {
    // The lower filter goes first, since it may keep from the other the rows for which that would fail.
    while (auto* step = plan.as<Filter>()) {
      Conjuncts lower = conjunctsOf(std::move(step->condition));
      filter.insert(filter.begin(), std::move_iterator(lower.begin()), std::move_iterator(lower.end()));
      plan.dropStep();
    }
    Conjuncts staying =
        std::visit([&](auto& step) { return passOn(step, plan, std::move(filter)); }, plan.step);
    std::erase_if(staying, [](const Expr& conjunct) {
      const auto* truth = literalIn<std::int64_t>(conjunct);
      return truth != nullptr && *truth > 0;
    });
    if (staying.empty()) {
      return;
    }
    Expr condition = conditions::allOf(std::move(staying));
    if (plan.is<Scan>()) {
      pushFilter(plan, std::move(condition));
    } else {
      plan.then(Filter{std::move(condition)});
    }
  }

 private:
  /// Places in each input the conjuncts for which `lower` gives a form, and returns the others.
  Conjuncts lowerEach(Plan& plan, Conjuncts filter,
                      const std::function<std::optional<Expr>(const Expr&)>& lower) {
    Conjuncts lowered;
    std::erase_if(filter, [&](const Expr& conjunct) {
      auto form = lower(conjunct);
      if (form) {
        std::ranges::move(conjunctsOf(std::move(*form)), std::back_inserter(lowered));
      }
      return form.has_value();
    });
    for (Plan& input : plan.inputs) {
      place(input, &input == &plan.inputs.back() ? std::exchange(lowered, {}) : lowered);
    }
    return filter;
  }

  Conjuncts lowerIf(Plan& plan, Conjuncts filter, const std::function<bool(const Expr&)>& isValid) {
    return lowerEach(plan, std::move(filter), [&](const Expr& conjunct) {
      return isValid(conjunct) ? std::optional(conjunct) : std::nullopt;
    });
  }

  std::optional<Expr> through(const Compute& compute, const Expr& conjunct) {
    auto inlined = inliner_.through(compute, conjunct);
    if (inlined) {
      foldConstants(*inlined);
    }
    return inlined;
  }

  // Each of these places what it can of the filter in the step's inputs, and gives what must stay above it.

  static Conjuncts passOn(Scan& scan, Plan& /*plan*/, Conjuncts filter) {
    return narrowIntervals(scan, std::move(filter));
  }

  Conjuncts passOn(Compute& compute, Plan& plan, Conjuncts filter) {
    return lowerEach(plan, std::move(filter),
                     [&](const Expr& conjunct) { return through(compute, conjunct); });
  }

  Conjuncts passOn(Project& project, Plan& plan, Conjuncts filter) {
    return lowerIf(plan, std::move(filter),
                   [&](const Expr& each) { return readsOnly(each, project.columns); });
  }

  Conjuncts passOn(Sort& sort, Plan& plan, Conjuncts filter) {
    return lowerIf(plan, std::move(filter), [&](const Expr&) { return !sort.limit; });
  }

  Conjuncts passOn(Window& window, Plan& plan, Conjuncts filter) {
    return lowerIf(plan, std::move(filter),
                   [&](const Expr& each) { return readsOnly(each, window.partitionBy); });
  }

  Conjuncts passOn(Unnest& unnest, Plan& plan, Conjuncts filter) {
    return lowerIf(plan, std::move(filter),
                   [&](const Expr& each) { return !columnsOf(each).contains(unnest.column.name); });
  }

  Conjuncts passOn(UnionAll& /*step*/, Plan& plan, Conjuncts filter) {
    return lowerIf(plan, std::move(filter),
                   [&](const Expr& each) { return inliner_.affords(each, plan.inputs.size() - 1); });
  }

  Conjuncts passOn(HashJoin& /*step*/, Plan& plan, Conjuncts filter) {
    SharedConjuncts shared = shareOut(plan, std::move(filter));
    place(plan.inputs[0], std::move(shared.left));
    place(plan.inputs[1], std::move(shared.right));
    return std::move(shared.above);
  }

  /// A row with several values in a key is in several groups. A test of such a key can only spare reading the
  /// rows in which no value passes, and is needed again for the groups.
  Conjuncts passOn(Aggregate& aggregate, Plan& plan, Conjuncts filter) {
    if (aggregate.phase != Aggregate::Phase::Whole) {
      return passOn<Aggregate>(aggregate, plan, std::move(filter));
    }
    Conjuncts lowered;
    std::erase_if(filter, [&](const Expr& conjunct) {
      ColumnNames unknown = columnsOf(conjunct);
      Compute keys;
      bool readsMultiValue = false;
      for (const GroupKey& key : aggregate.keys) {
        if (unknown.erase(key.name) > 0) {
          keys.columns.push_back({key.name, key.expr});
          readsMultiValue = readsMultiValue || mayBeMultiValue(key);
        }
      }
      if (keys.columns.empty() || !unknown.empty() || (readsMultiValue && !passesByAnyValue(conjunct))) {
        return false;
      }
      auto form = through(keys, conjunct);
      if (form) {
        lowered.push_back(std::move(*form));
      }
      return form && !readsMultiValue;
    });
    place(plan.inputs[0], std::move(lowered));
    return filter;
  }

  template <class Step>
  Conjuncts passOn(Step& /*step*/, Plan& plan, Conjuncts filter) {
    for (Plan& input : plan.inputs) {
      place(input, {});
    }
    return filter;
  }

  Inliner inliner_;
};

}  // namespace

void placeFilters(Plan& plan) {
  FilterPlacer().place(plan, {});
}

}  // namespace henge::optimizer
