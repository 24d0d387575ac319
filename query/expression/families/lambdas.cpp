// Functions that apply a lambda to the elements of arrays. The lambda runs over the elements of a whole
// batch, and on the dictionary where they are the values of a multi-value column.
#include "query/expression/families/operands.hpp"
#include "query/expression/work_scope.hpp"

namespace henge::expression {
namespace {

/// A lambda, and the arrays or multi-value rows that it is applied to.
struct Application {
  std::vector<NodePtr> inputs;
  Lambda lambda;

  /// The arguments after the lambda and before `end`, with a variable for each.
  Application(const Call& call, std::size_t end) {
    for (std::size_t at = 1; at < end; ++at) {
      const auto& input = inputs.emplace_back(call.column(at));
      if (isArray(input->type())) {
        lambda.variables.push_back(
            std::make_shared<const Variable>(ColumnShape{elementTypeOf(input->type()), true}));
      } else {
        checkElementType(call, input->type());
        lambda.variables.push_back(Variable::over(*input));
      }
    }
  }

  void bindLambda(const Call& call) { lambda = call.lambda(0, lambda.variables); }

  [[nodiscard]] std::vector<Lists> listsFor(Frame& frame) const {
    std::vector<Lists> lists;
    lists.reserve(inputs.size());
    for (const auto& input : inputs) {
      auto values = input->evaluate(frame);
      lists.push_back(isArray(input->type()) ? Lists::ofArrays(values, frame)
                                             : Lists::ofRowsAsArrays(std::move(values)));
    }
    return lists;
  }
};

class Applied final : public Node {
 public:
  using Compute = std::function<Batch(const Lambda&, const std::vector<Lists>&, Frame&)>;

  /// `compute` evaluates nothing but the lambda and `others`.
  Applied(ValueType result, Application application, Compute compute, std::vector<NodePtr> others = {})
      : Node({result, true}, partsOf(application, std::move(others)), nullptr, application.lambda.variables),
        application_(std::move(application)),
        compute_(std::move(compute)) {}

  [[nodiscard]] Batch evaluate(Frame& frame) const override {
    return compute_(application_.lambda, application_.listsFor(frame), frame);
  }

 private:
  static std::vector<NodePtr> partsOf(const Application& application, std::vector<NodePtr> others) {
    others.insert(others.end(), application.inputs.begin(), application.inputs.end());
    others.push_back(application.lambda.body);
    return others;
  }

  Application application_;
  Compute compute_;
};

NodePtr bindMap(const Call& call) {
  Application application(call, call.size());
  application.bindLambda(call);
  const auto type = application.lambda.body->type();
  checkElementType(call, type);
  return std::make_shared<const Applied>(arrayTypeOf(type), std::move(application),
                                         [](const Lambda& lambda, const auto& lists, Frame& frame) {
                                           return lambda.apply(lists, frame).toArrays(frame);
                                         });
}

Application applicationOfTest(const Call& call) {
  Application application(call, 2);
  application.bindLambda(call);
  application.lambda.body = truthOf(application.lambda.body);
  return application;
}

Lists elementsThatPass(const Lambda& test, const std::vector<Lists>& lists, Frame& frame) {
  return lists[0].where(test.apply(lists, frame).elements.values);
}

NodePtr bindFilterElements(const Call& call) {
  const auto application = applicationOfTest(call);
  return std::make_shared<const Applied>(arrayTypeOf(application.lambda.variables[0]->type()), application,
                                         [](const Lambda& test, const auto& lists, Frame& frame) {
                                           auto kept = elementsThatPass(test, lists, frame);
                                           for (std::size_t row = 0; row < kept.rows(); ++row) {
                                             kept.nulls[row] |= kept.rangeOf(row).size() == 0 ? 1 : 0;
                                           }
                                           return kept.toArrays(frame);
                                         });
}

template <bool WantsAll>
Batch quantify(const Lambda& test, const std::vector<Lists>& lists, Frame& frame) {
  const auto passed = elementsThatPass(test, lists, frame);
  Vector verdicts;
  for (std::size_t row = 0; row < passed.rows(); ++row) {
    const auto needed = WantsAll ? lists[0].rangeOf(row).size() : 1;
    verdicts.longs.push_back(passed.nulls[row] == 0 && passed.rangeOf(row).size() >= needed ? 1 : 0);
  }
  return {std::move(verdicts)};
}

template <bool WantsAll>
NodePtr bindQuantifier(const Call& call) {
  return std::make_shared<const Applied>(ValueType::Long, applicationOfTest(call), quantify<WantsAll>);
}

/// Takes each row's first element, then each row's second, and so on. The last variable is the accumulator.
Batch foldLists(const Lambda& lambda, const std::vector<Lists>& lists, const Node& initial, Frame& frame) {
  const Combinations combinations(lists, frame);
  BatchBuilder results(initial.type(), frame.rows());
  auto rows = sequence(frame.rows());
  auto accumulators = initial.evaluate(frame);
  for (std::uint32_t step = 0;; ++step) {
    WorkScope::throwIfStopped();
    Buffer<std::uint32_t> going;
    Buffer<std::uint32_t> places;
    for (std::uint32_t at = 0; at < rows.size(); ++at) {
      if (const auto range = combinations.layout.rangeOf(rows[at]); step < range.size()) {
        going.push_back(at);
        places.push_back(range.begin + step);
      } else if (combinations.layout.nulls[rows[at]] == 0) {
        frame.countBytes(accumulators.dictionary ? accumulators.textAt(at).size() : 0);
        results.set(rows[at], accumulators.valueAt(at));
      }
    }
    if (going.empty()) {
      return results.finish();
    }
    rows = gather(rows, going);
    Frame inner(frame, rows);
    for (std::size_t list = 0; list < lists.size(); ++list) {
      inner.give(*lambda.variables[list], combinations.picks[list].take(places));
    }
    inner.give(*lambda.variables.back(), accumulators.take(going));
    accumulators = lambda.body->evaluate(inner);
  }
}

/// As in Druid, the accumulator keeps the type of its initial value.
NodePtr bindFoldElements(const Call& call) {
  Application application(call, call.size() - 1);
  auto initial = call.scalar(call.size() - 1);
  const auto type = initial->isUntyped() ? application.lambda.variables[0]->type() : initial->type();
  initial = castTo(std::move(initial), type);
  application.lambda.variables.push_back(std::make_shared<const Variable>(ColumnShape{type, true}));
  application.bindLambda(call);
  application.lambda.body = castTo(application.lambda.body, type);
  const auto fold = [initial](const Lambda& lambda, const std::vector<Lists>& lists, Frame& frame) {
    return foldLists(lambda, lists, *initial, frame);
  };
  return std::make_shared<const Applied>(type, std::move(application), fold, std::vector{initial});
}

}  // namespace

Functions lambdaFunctions() {
  return {
      {"map", {2, 2}, bindMap},
      {"cartesian_map", {2}, bindMap},
      {"filter", {2, 2}, bindFilterElements},
      {"any", {2, 2}, bindQuantifier<false>},
      {"all", {2, 2}, bindQuantifier<true>},
      {"fold", {3, 3}, bindFoldElements},
      {"cartesian_fold", {3}, bindFoldElements},
  };
}

}  // namespace henge::expression
