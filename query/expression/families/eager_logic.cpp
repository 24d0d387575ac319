#include "query/expression/families/eager_logic.hpp"

#include "segment/vector_loop.hpp"

namespace henge::expression {
namespace {

bool areTotal(const std::vector<NodePtr>& nodes) {
  return std::ranges::all_of(nodes, &Node::isTotal);
}

bool anyNullable(const std::vector<NodePtr>& nodes) {
  return std::ranges::any_of(nodes, [](const NodePtr& node) { return node->shape().nullable; });
}

std::vector<NodePtr> bothLists(std::vector<NodePtr> first, const std::vector<NodePtr>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Gives the rows that are null that truth.
void fillUnknown(Vector& truths, bool truth) {
  kernels::vectorLoop(truths.nulls.size(),
                      [values = truths.longs.data(), nulls = truths.nulls.data(), truth](std::size_t row) {
                        values[row] = nulls[row] != 0 ? static_cast<std::int64_t>(truth) : values[row];
                      });
}

template <class T>
void overwriteWhere(const Buffer<std::int64_t>& truths, const Buffer<T>& chosen, Buffer<T>& values) {
  kernels::vectorLoop(values.size(),
                      [tests = truths.data(), from = chosen.data(), to = values.data()](std::size_t row) {
                        const T ifTrue = from[row];
                        const T ifNot = to[row];
                        to[row] = tests[row] > 0 ? ifTrue : ifNot;
                      });
}

class EagerJunction final : public Node {
 public:
  EagerJunction(std::vector<NodePtr> tests, bool decisive)
      : Node({ValueType::Long, anyNullable(tests)}, tests), tests_(std::move(tests)), decisive_(decisive) {}

  [[nodiscard]] bool isTotal() const override { return true; }

  [[nodiscard]] Batch evaluate(Frame& frame) const override {
    const std::int64_t settled = decisive_ ? 1 : 0;
    Vector verdicts{.longs = Buffer<std::int64_t>(frame.rows(), 1 - settled)};
    for (const auto& test : tests_) {
      auto truths = test->evaluate(frame).values;
      fillUnknown(truths, !decisive_);
      kernels::vectorLoop(frame.rows(),
                          [all = verdicts.longs.data(), one = truths.longs.data(), settled](std::size_t row) {
                            const auto before = all[row];
                            all[row] = static_cast<std::int64_t>(one[row] > 0) == settled ? settled : before;
                          });
      verdicts.nulls.resize(std::max(verdicts.nulls.size(), truths.nulls.size()), 0);
      std::ranges::transform(truths.nulls, verdicts.nulls, verdicts.nulls.begin(),
                             std::bit_or<std::uint8_t>());
    }
    kernels::vectorLoop(verdicts.nulls.size(), [all = verdicts.longs.data(), nulls = verdicts.nulls.data(),
                                                settled](std::size_t row) {
      nulls[row] &= static_cast<std::uint8_t>(all[row] != settled);
    });
    return {std::move(verdicts)};
  }

 private:
  std::vector<NodePtr> tests_;
  bool decisive_;
};

class EagerCases final : public Node {
 public:
  /// The last of `results` is for the rows that pass no test. With `texts`, they are its ids as longs.
  EagerCases(ColumnShape shape, std::vector<NodePtr> tests, std::vector<NodePtr> results, DictionaryPtr texts)
      : Node(shape, bothLists(tests, results), std::move(texts)),
        tests_(std::move(tests)),
        results_(std::move(results)) {}

  [[nodiscard]] bool isTotal() const override { return true; }

  /// From the last branch to the first, so that the first to pass has the last word.
  [[nodiscard]] Batch evaluate(Frame& frame) const override {
    auto values = results_.back()->evaluate(frame).values;
    for (auto branch = tests_.size(); branch-- > 0;) {
      auto truths = tests_[branch]->evaluate(frame).values;
      fillUnknown(truths, false);
      auto chosen = results_[branch]->evaluate(frame).values;
      overwriteWhere(truths.longs, chosen.longs, values.longs);
      overwriteWhere(truths.longs, chosen.doubles, values.doubles);
      if (!chosen.nulls.empty() || !values.nulls.empty()) {
        chosen.nulls.resize(frame.rows(), 0);
        values.nulls.resize(frame.rows(), 0);
        overwriteWhere(truths.longs, chosen.nulls, values.nulls);
      }
    }
    if (!dictionary()) {
      return {std::move(values)};
    }
    return {{.type = type(), .ids = {values.longs.begin(), values.longs.end()}}, dictionary()};
  }

 private:
  std::vector<NodePtr> tests_;
  std::vector<NodePtr> results_;
};

}  // namespace

NodePtr eagerJunction(const std::vector<NodePtr>& tests, bool decisive) {
  return areTotal(tests) ? std::make_shared<const EagerJunction>(tests, decisive) : nullptr;
}

NodePtr eagerCases(const std::vector<NodePtr>& tests, std::vector<NodePtr> results) {
  const auto type = results[0]->type();
  const auto isLiteral = [](const NodePtr& node) { return node->constant() != nullptr; };
  const bool givesTexts = type == ValueType::String && std::ranges::all_of(results, isLiteral);
  if (!areTotal(tests) || !areTotal(results) || (!isNumeric(type) && !givesTexts)) {
    return nullptr;
  }
  if (results.size() == tests.size()) {
    results.push_back(constantNode({}, type));
  }
  const ColumnShape shape{type, anyNullable(results)};
  if (!givesTexts) {
    return std::make_shared<const EagerCases>(shape, tests, std::move(results), nullptr);
  }
  DictionaryBuilder texts;
  for (auto& result : results) {
    const auto* text = std::get_if<std::string>(result->constant());
    result = constantNode(std::int64_t{text != nullptr ? texts.intern(*text) : kNullId}, ValueType::Long);
  }
  return std::make_shared<const EagerCases>(shape, tests, std::move(results), texts.snapshot());
}

}  // namespace henge::expression
