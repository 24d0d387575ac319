// Three-valued logic, and the functions that choose between values. An operand that may fail is evaluated
// only for the rows that the earlier ones leave undecided.
#include "query/expression/families/comparison.hpp"
#include "query/expression/families/eager_logic.hpp"
#include "query/expression/families/operands.hpp"

namespace henge::expression {
namespace {

class Junction final : public Node {
 public:
  /// `decisive` is the truth of a test that settles the whole.
  Junction(std::vector<NodePtr> tests, bool decisive)
      : Node({ValueType::Long, true}, tests), tests_(std::move(tests)), decisive_(decisive) {}

  [[nodiscard]] Batch evaluate(Frame& frame) const override {
    Vector verdicts{.longs = Buffer<std::int64_t>(frame.rows(), decisive_ ? 0 : 1),
                    .nulls = Buffer<std::uint8_t>(frame.rows(), 0)};
    auto open = sequence(frame.rows());
    for (auto test = tests_.begin(); test != tests_.end() && !open.empty(); ++test) {
      const auto truths = frame.evaluate(**test, open).values;
      std::size_t kept = 0;
      for (std::size_t at = 0; at < open.size(); ++at) {
        const auto row = open[at];
        const bool unknown = truths.isNullAt(at);
        const bool settles = !unknown && (truths.longs[at] > 0) == decisive_;
        verdicts.longs[row] = settles == decisive_ ? 1 : 0;
        verdicts.nulls[row] = !settles && (unknown || verdicts.nulls[row] != 0) ? 1 : 0;
        open[kept] = row;
        kept += settles ? 0 : 1;
      }
      open.resize(kept);
    }
    return {std::move(verdicts)};
  }

 private:
  std::vector<NodePtr> tests_;
  bool decisive_;
};

Function junctionOperator(std::string_view name, bool decisive) {
  return internal({name, {}, [decisive](const Call& call) {
                     auto tests = call.scalars();
                     std::ranges::transform(tests, tests.begin(), truthOf);
                     const auto eager = eagerJunction(tests, decisive);
                     return eager ? eager : std::make_shared<const Junction>(std::move(tests), decisive);
                   }});
}

NodePtr bindNot(const Call& call) {
  return mapNumbers<std::int64_t>(truthOf(call.scalar(0)), [](auto truth) { return truth <= 0; });
}

/// Never null: `ofNull` is what null gives.
Function truthTest(std::string_view name, bool wanted, bool ofNull) {
  return {name, {1, 1}, [=](const Call& call) {
            return numberWise(
                {ValueType::Long}, truthOf(call.scalar(0)),
                [=](Vector& truths) {
                  for (std::size_t row = 0; row < truths.longs.size(); ++row) {
                    truths.longs[row] =
                        (truths.isNullAt(row) ? ofNull : (truths.longs[row] > 0) == wanted) ? 1 : 0;
                  }
                  truths.nulls.clear();
                },
                Kernel::Total);
          }};
}

/// Counts the texts first, since a long one may be copied for each row.
void fillRows(BatchBuilder& results, std::span<const std::uint32_t> rows, const Batch& values, Frame& frame) {
  if (values.dictionary && values.dictionary->size() > rows.size()) {
    for (std::size_t at = 0; at < rows.size(); ++at) {
      frame.countBytes(values.textAt(at).size());
    }
  }
  results.set(rows, values);
}

struct Branches {
  std::vector<NodePtr> tests{};
  /// One for each test, and perhaps one more for the rows that pass none.
  std::vector<NodePtr> results{};
  /// If set, the tests read its values from `variable`, so that it is evaluated once.
  NodePtr subject{};
  std::vector<VariablePtr> variable{};

  [[nodiscard]] std::vector<NodePtr> nodes() const {
    auto all = tests;
    all.insert(all.end(), results.begin(), results.end());
    if (subject) {
      all.push_back(subject);
    }
    return all;
  }
};

class Cases final : public Node {
 public:
  explicit Cases(Branches branches)
      : Node({branches.results[0]->type(), true}, branches.nodes(), nullptr, branches.variable),
        branches_(std::move(branches)) {}

  [[nodiscard]] Batch evaluate(Frame& frame) const override {
    if (branches_.subject) {
      frame.give(*branches_.variable[0], branches_.subject->evaluate(frame));
    }
    BatchBuilder results(type(), frame.rows());
    auto open = sequence(frame.rows());
    for (std::size_t branch = 0; branch < branches_.results.size() && !open.empty(); ++branch) {
      auto chosen = std::exchange(open, {});
      if (branch < branches_.tests.size()) {
        const auto truths = frame.evaluate(*branches_.tests[branch], chosen).values;
        const auto tested = std::exchange(chosen, {});
        for (std::size_t at = 0; at < tested.size(); ++at) {
          (!truths.isNullAt(at) && truths.longs[at] > 0 ? chosen : open).push_back(tested[at]);
        }
      }
      if (!chosen.empty()) {
        fillRows(results, chosen, frame.evaluate(*branches_.results[branch], chosen), frame);
      }
    }
    return results.finish();
  }

 private:
  Branches branches_;
};

/// The arguments from `first` on are pairs of a condition and a result, and perhaps one more result.
NodePtr bindBranches(const Call& call, std::size_t first, Branches branches,
                     const std::function<NodePtr(NodePtr)>& testOf) {
  for (auto at = first; at < call.size(); at += 2) {
    if (at + 1 < call.size()) {
      branches.tests.push_back(testOf(call.scalar(at)));
    }
    branches.results.push_back(call.scalar(std::min(at + 1, call.size() - 1)));
  }
  if (std::ranges::all_of(branches.results, &Node::isUntyped)) {
    return untypedNull();
  }
  branches.results = castAllTo(branches.results, commonTypeOf(branches.results));
  const auto eager = branches.subject ? nullptr : eagerCases(branches.tests, branches.results);
  return eager ? eager : std::make_shared<const Cases>(std::move(branches));
}

NodePtr bindSearchedCase(const Call& call) {
  return bindBranches(call, 0, {}, truthOf);
}

NodePtr bindSimpleCase(const Call& call) {
  auto subject = call.scalar(0);
  Branches branches;
  if (!subject->isLeaf()) {
    branches = {.subject = subject, .variable = {Variable::over(*subject)}};
    subject = branches.variable[0];
  }
  return bindBranches(call, 1, branches, [&](NodePtr value) { return areEqual(subject, std::move(value)); });
}

class FirstNotNull final : public Node {
 public:
  explicit FirstNotNull(std::vector<NodePtr> candidates)
      : Node({candidates[0]->type(), candidates.back()->shape().nullable}, candidates),
        candidates_(std::move(candidates)) {}

  [[nodiscard]] Batch evaluate(Frame& frame) const override {
    BatchBuilder results(type(), frame.rows());
    auto open = sequence(frame.rows());
    for (auto candidate = candidates_.begin(); candidate != candidates_.end() && !open.empty(); ++candidate) {
      const auto values = frame.evaluate(**candidate, open);
      fillRows(results, open, values, frame);
      std::size_t kept = 0;
      for (std::size_t at = 0; at < open.size(); ++at) {
        open[kept] = open[at];
        kept += values.isNullAt(at) ? 1 : 0;
      }
      open.resize(kept);
    }
    return results.finish();
  }

 private:
  std::vector<NodePtr> candidates_;
};

NodePtr bindCoalesce(const Call& call) {
  auto candidates = call.scalars();
  std::erase_if(candidates, [](const NodePtr& candidate) { return candidate->isUntyped(); });
  if (candidates.empty()) {
    return untypedNull();
  }
  candidates = castAllTo(candidates, commonTypeOf(candidates));
  // Each is evaluated twice, for its test and for its value, which only a leaf makes cheap.
  if (std::ranges::all_of(candidates, &Node::isLeaf)) {
    std::vector<NodePtr> tests;
    std::ranges::transform(candidates.begin(), candidates.end() - 1, std::back_inserter(tests), isNotNull);
    if (auto eager = eagerCases(tests, candidates)) {
      return eager;
    }
  }
  return std::make_shared<const FirstNotNull>(std::move(candidates));
}

}  // namespace

Functions logicFunctions() {
  return {
      junctionOperator("and", false),
      junctionOperator("or", true),
      internal({"not", {1, 1}, bindNot}),
      truthTest("istrue", true, false),
      truthTest("isfalse", false, false),
      truthTest("nottrue", false, true),
      truthTest("notfalse", true, true),
      {"if", {3, 3}, bindSearchedCase},
      {"case_searched", {2}, bindSearchedCase},
      {"case_simple", {3}, bindSimpleCase},
      {"nvl", {2, 2}, bindCoalesce},
      {"coalesce", {1}, bindCoalesce},
  };
}

}  // namespace henge::expression
