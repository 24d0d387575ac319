// The least and the greatest text, by code point. A state is the text itself.

#include "query/aggregators/families.hpp"
#include "query/expression/batch_charge.hpp"
#include "query/expression/cast.hpp"

namespace henge {
namespace {

template <class Beats>
class TextExtreme final : public Accumulator {
 public:
  void resize(std::size_t groups) override { best_.resize(groups); }
  [[nodiscard]] std::size_t heapBytes() const override { return textBytes_; }

  void add(const AggregatorBatch& batch, GroupNumbers groups) override {
    merge(batch.values, batch.dictionary, groups);
  }

  void merge(const Vector& texts, const DictionaryPtr& dictionary, GroupNumbers groups) override {
    expression::BatchCharge charge;
    for (std::size_t at = 0; at < groups.size(); ++at) {
      if (texts.ids[at] != kNullId) {
        offer((*dictionary)[texts.ids[at]], best_[groups[at]], charge);
      }
    }
  }

  [[nodiscard]] ColumnPtr states(GroupNumbers groups) const override {
    std::vector<Value> texts;
    texts.reserve(groups.size());
    for (const auto group : groups) {
      texts.push_back(best_[group]);
    }
    return columnOfValues(texts, ValueType::String);
  }

 private:
  void offer(std::string_view text, Value& best, expression::BatchCharge& charge) {
    if (const auto* held = std::get_if<std::string>(&best); held == nullptr || Beats()(text, *held)) {
      const auto before = held != nullptr ? held->size() : 0;
      charge.add(std::max(text.size(), before) - before);
      textBytes_ += text.size() - before;
      best = std::string(text);
    }
  }

  std::vector<Value> best_;
  std::size_t textBytes_ = 0;
};

template <class Beats>
class TextExtremeAggregator final : public Aggregator {
 public:
  TextExtremeAggregator() : Aggregator({.bytesPerGroup = sizeof(Value)}) {}

  static AggregatorPtr make(const AggregatorSpec& /*spec*/) {
    return std::make_shared<TextExtremeAggregator>();
  }

  [[nodiscard]] ColumnPtr bindInput(ColumnPtr input) const override {
    return castColumn(std::move(input), ValueType::String);
  }

  [[nodiscard]] std::unique_ptr<Accumulator> makeAccumulator(bool /*groupsMayStayEmpty*/) const override {
    return std::make_unique<TextExtreme<Beats>>();
  }
};

}  // namespace

Choices<AggregatorFunction> textExtremeAggregators() {
  return {
      {"stringMin", {.inputType = ValueType::String, .make = TextExtremeAggregator<std::less<>>::make}},
      {"stringMax", {.inputType = ValueType::String, .make = TextExtremeAggregator<std::greater<>>::make}}};
}

}  // namespace henge
