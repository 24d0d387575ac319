// The comparison operators, and the tests for null.
#include "query/expression/families/comparison.hpp"

#include "query/expression/families/operands.hpp"
#include "query/expression/precompute.hpp"

namespace henge::expression {
namespace {

template <class Compare>
struct ByRank {
  bool operator()(double left, double right) const {
    return Compare()(rankOfDouble(left), rankOfDouble(right));
  }
};

std::vector<NodePtr> madeComparable(std::vector<NodePtr> operands) {
  const auto isArrayOrNull = [](const NodePtr& node) { return isArray(node->type()) || node->isUntyped(); };
  const auto type =
      std::ranges::all_of(operands, isArrayOrNull) ? commonTypeOf(operands) : operandTypeOf(operands);
  return castAllTo(std::move(operands), type);
}

template <class Compare, class CompareDoubles = ByRank<Compare>>
NodePtr compareOperands(std::vector<NodePtr> operands) {
  operands = madeComparable(std::move(operands));
  if (operands[0]->type() == ValueType::Long) {
    return zipNumbers<std::int64_t>(std::move(operands), Compare());
  }
  if (operands[0]->type() == ValueType::Double) {
    return zipNumbers<double>(std::move(operands), CompareDoubles());
  }
  return rowWise("compare", ValueType::Long, std::move(operands),
                 [](const Row& row) { return truthValue(Compare()(row.text(0), row.text(1))); });
}

Function comparisonOperator(std::string_view name, NodePtr (*compare)(std::vector<NodePtr>)) {
  return internal({name, {2, 2}, [compare](const Call& call) { return compare(call.scalars()); }});
}

class NullTest final : public Node {
 public:
  NullTest(NodePtr subject, bool wantsNull)
      : Node({ValueType::Long}, {subject}), subject_(std::move(subject)), wantsNull_(wantsNull) {}

  [[nodiscard]] bool isTotal() const override { return subject_->isTotal(); }

  [[nodiscard]] Batch evaluate(Frame& frame) const override {
    const auto subject = subject_->evaluate(frame);
    Vector verdicts{.longs = Buffer<std::int64_t>(frame.rows())};
    for (std::size_t row = 0; row < frame.rows(); ++row) {
      verdicts.longs[row] = subject.isNullAt(row) == wantsNull_ ? 1 : 0;
    }
    return {std::move(verdicts)};
  }

 private:
  NodePtr subject_;
  bool wantsNull_;
};

Function nullTest(std::string_view name, bool wantsNull) {
  return {name, {1, 1}, [wantsNull](const Call& call) {
            return std::make_shared<const NullTest>(call.scalar(0), wantsNull);
          }};
}

Function distinctnessTest(std::string_view name, bool wantsSame) {
  return {
      name, {2, 2}, [wantsSame](const Call& call) {
        return call.rowWise(
            ValueType::Long, madeComparable(call.scalars()),
            [wantsSame](const Row& row) { return truthValue((row.value(0) == row.value(1)) == wantsSame); },
            Nulls::Pass);
      }};
}

}  // namespace

NodePtr areEqual(NodePtr left, NodePtr right) {
  return precompute(compareOperands<std::equal_to<>, std::equal_to<>>({std::move(left), std::move(right)}));
}

NodePtr isNotNull(NodePtr subject) {
  return std::make_shared<const NullTest>(std::move(subject), false);
}

bool precedes(const Value& left, const Value& right) {
  const auto* first = std::get_if<double>(&left);
  const auto* second = std::get_if<double>(&right);
  return first != nullptr && second != nullptr ? rankOfDouble(*first) < rankOfDouble(*second) : left < right;
}

std::vector<Value> sortedDistinct(std::vector<Value> values) {
  std::ranges::sort(values, precedes);
  values.erase(std::unique(values.begin(), values.end(), std::not_fn(precedes)), values.end());
  return values;
}

Functions comparisonFunctions() {
  return {
      comparisonOperator("eq", compareOperands<std::equal_to<>, std::equal_to<>>),
      comparisonOperator("ne", compareOperands<std::not_equal_to<>, std::not_equal_to<>>),
      comparisonOperator("lt", compareOperands<std::less<>>),
      comparisonOperator("le", compareOperands<std::less_equal<>>),
      comparisonOperator("gt", compareOperands<std::greater<>>),
      comparisonOperator("ge", compareOperands<std::greater_equal<>>),
      distinctnessTest("notdistinctfrom", true),
      distinctnessTest("isdistinctfrom", false),
      nullTest("isnull", true),
      nullTest("notnull", false),
  };
}

}  // namespace henge::expression
