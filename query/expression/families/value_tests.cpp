// Functions that test each value of a row: for filtered dimension specs, for comparing columns, and for SQL.
#include "query/expression/precompute.hpp"
#include "query/expression/registry.hpp"
#include "query/filter/predicate.hpp"

namespace henge::expression {
namespace {

/// Reads what extraction::sieveCall writes.
class ValueSieve {
 public:
  explicit ValueSieve(const Call& call)
      : keepsPassing_(call.constantFlag(1)), keepsNull_(call.constantFlag(2)) {
    std::vector<Value> arguments;
    for (std::size_t at = 4; at < call.size(); ++at) {
      arguments.push_back(call.constant(at));
    }
    test_ = makePredicate(call.constantText(3).value_or(""), arguments);
  }

  [[nodiscard]] bool keeps(const Row& row) const {
    return row.isNull(0) ? keepsNull_ : test_->matches(row.text(0)) == keepsPassing_;
  }

  [[nodiscard]] NodePtr nullTheRest(const Call& call, NodePtr text) const {
    return call.rowWise(ValueType::String, {std::move(text)}, [sieve = *this](const Row& row) {
      return sieve.keeps(row) ? row.value(0) : Value();
    });
  }

 private:
  bool keepsPassing_;
  bool keepsNull_;
  std::shared_ptr<const Predicate> test_;
};

class SievedValues final : public Node {
 public:
  SievedValues(NodePtr values, Lambda keeps)
      : Node({ValueType::String, true, true}, {values, keeps.body}, values->dictionary(), keeps.variables),
        values_(std::move(values)),
        keeps_(std::move(keeps)) {}

  [[nodiscard]] Batch evaluate(Frame& frame) const override {
    const auto lists = Lists::ofRows(values_->evaluate(frame));
    return lists.where(keeps_.apply({&lists, 1}, frame).elements.values).toRows();
  }

 private:
  NodePtr values_;
  Lambda keeps_;
};

NodePtr bindKeepValues(const Call& call) {
  auto values = call.column(0, ValueType::String);
  const ValueSieve sieve(call);
  if (!values->shape().multiValue) {
    return sieve.nullTheRest(call, std::move(values));
  }
  const auto value = Variable::over(*values);
  const auto keeps = call.rowWise(
      ValueType::Long, {value}, [sieve](const Row& row) { return truthValue(sieve.keeps(row)); },
      Nulls::Pass);
  return std::make_shared<const SievedValues>(std::move(values), Lambda{{value}, precompute(keeps)});
}

/// One verdict for a row that has one for each value: their OR.
class AnyHolds final : public Node {
 public:
  explicit AnyHolds(NodePtr verdicts)
      : Node({ValueType::Long, true}, {verdicts}), verdicts_(std::move(verdicts)) {}

  [[nodiscard]] Batch evaluate(Frame& frame) const override {
    const auto each = verdicts_->evaluate(frame).values;
    Vector any{.longs = Buffer<std::int64_t>(frame.rows(), 0),
               .nulls = Buffer<std::uint8_t>(frame.rows(), 0)};
    for (std::size_t row = 0; row < frame.rows(); ++row) {
      bool isOpen = false;
      for (auto at = each.rowStart(row); at < each.rowStart(row + 1); ++at) {
        isOpen = isOpen || each.isNullAt(at);
        any.longs[row] |= !each.isNullAt(at) && each.longs[at] != 0 ? 1 : 0;
      }
      any.nulls[row] = isOpen && any.longs[row] == 0 ? 1 : 0;
    }
    return {std::move(any)};
  }

 private:
  NodePtr verdicts_;
};

NodePtr bindAnyHolds(const Call& call) {
  auto verdicts = call.column(0, ValueType::Long);
  return verdicts->shape().multiValue ? std::make_shared<const AnyHolds>(std::move(verdicts)) : verdicts;
}

/// Whether each two columns of text have a value in common. Null is a value like any other.
class SharedValue final : public Node {
 public:
  explicit SharedValue(std::vector<NodePtr> columns)
      : Node({ValueType::Long}, columns), columns_(std::move(columns)) {}

  [[nodiscard]] Batch evaluate(Frame& frame) const override {
    Vector verdicts{.longs = Buffer<std::int64_t>(frame.rows(), 1)};
    std::vector<Batch> earlier;
    for (const auto& column : columns_) {
      auto values = column->evaluate(frame);
      for (const auto& others : earlier) {
        for (std::size_t row = 0; row < frame.rows(); ++row) {
          verdicts.longs[row] = verdicts.longs[row] != 0 && share(values, others, row, frame) ? 1 : 0;
        }
      }
      earlier.push_back(std::move(values));
    }
    return {std::move(verdicts)};
  }

 private:
  static bool share(const Batch& left, const Batch& right, std::size_t row, Frame& frame) {
    const Range others{right.values.rowStart(row), right.values.rowStart(row + 1)};
    for (auto one = left.values.rowStart(row); one < left.values.rowStart(row + 1); ++one) {
      frame.countElements(others.size());
      for (auto other = others.begin; other < others.end; ++other) {
        if (left.isNullAt(one) == right.isNullAt(other) && left.textAt(one) == right.textAt(other)) {
          return true;
        }
      }
    }
    return false;
  }

  std::vector<NodePtr> columns_;
};

NodePtr bindSharedValue(const Call& call) {
  std::vector<NodePtr> columns;
  columns.reserve(call.size());
  for (std::size_t at = 0; at < call.size(); ++at) {
    columns.push_back(call.column(at, ValueType::String));
  }
  return std::make_shared<const SharedValue>(std::move(columns));
}

NodePtr bindNullUnless(const Call& call) {
  return ValueSieve(call).nullTheRest(call, call.as(0, ValueType::String));
}

}  // namespace

Functions valueTestFunctions() {
  return {
      internal({"any_holds", {1, 1}, bindAnyHolds}),
      internal({"null_unless", {4}, bindNullUnless}),
      internal({"keep_values", {4}, bindKeepValues}),
      internal({"share_value", {2}, bindSharedValue}),
  };
}

}  // namespace henge::expression
