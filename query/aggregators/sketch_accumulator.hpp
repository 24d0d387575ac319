// The accumulator of any function whose state is an object of its own, such as a sketch.
#pragma once

#include <functional>

#include "query/aggregate/aggregator.hpp"
#include "query/aggregators/state.hpp"
#include "query/expression/batch_charge.hpp"

namespace henge {

/// What a sketch's accumulator needs to know of it. A Sketch has:
///   Item, add(Item)     the int64_t or double that it takes
///   merge(ByteReader&)  takes in what write() gave, and checks it
///   settle()            finishes pending work; comes before write() and before any result
///   write(ByteWriter&), isEmpty(), heapBytes()
template <class Sketch>
struct SketchRule {
  StateKind kind;
  Sketch empty;
  ValueType resultType;
  std::function<Value(const Sketch&)> result;
};

template <class Sketch>
class SketchAccumulator final : public Accumulator {
 public:
  explicit SketchAccumulator(SketchRule<Sketch> rule) : rule_(std::move(rule)) {}

  void resize(std::size_t groups) override { sketches_.resize(groups, rule_.empty); }
  [[nodiscard]] std::size_t heapBytes() const override { return heapBytes_; }

  void add(const AggregatorBatch& batch, GroupNumbers groups) override {
    if (batch.values.type == ValueType::State) {
      merge(batch.values, batch.dictionary, groups);
      return;
    }
    const auto& items = valuesOf<typename Sketch::Item>(batch.values);
    const auto& nulls = batch.values.nulls;
    for (std::size_t at = 0; at < groups.size(); ++at) {
      if (nulls.empty() || nulls[at] == 0) {
        change(groups[at], [&](Sketch& sketch) { sketch.add(items[at]); });
      }
    }
  }

  void merge(const Vector& states, const DictionaryPtr& dictionary, GroupNumbers groups) override {
    expression::BatchCharge charge;
    forEachState(states, dictionary, rule_.kind, [&](std::uint32_t row, ByteReader& in) {
      const auto before = heapBytes_;
      change(groups[row], [&](Sketch& sketch) { sketch.merge(in); });
      charge.add(std::max(heapBytes_, before) - before);
    });
  }

  [[nodiscard]] ColumnPtr states(GroupNumbers groups) const override {
    StateColumnBuilder column;
    for (const auto group : groups) {
      if (sketches_[group].isEmpty()) {
        column.addNull();
      } else {
        column.add(stateOf(sketches_[group], rule_.kind));
      }
    }
    return column.take();
  }

  [[nodiscard]] ColumnPtr results(GroupNumbers groups) const override {
    std::vector<Value> values;
    values.reserve(groups.size());
    for (const auto group : groups) {
      // A copy, because several threads may read one accumulator.
      auto sketch = sketches_[group];
      sketch.settle();
      values.push_back(rule_.result(sketch));
    }
    return columnOfValues(values, rule_.resultType);
  }

 private:
  template <class Change>
  void change(std::uint32_t group, Change apply) {
    auto& sketch = sketches_[group];
    const auto before = sketch.heapBytes();
    apply(sketch);
    heapBytes_ += sketch.heapBytes() - before;
  }

  SketchRule<Sketch> rule_;
  std::vector<Sketch> sketches_;
  std::size_t heapBytes_ = 0;
};

template <class Sketch>
class SketchAggregator final : public Aggregator {
 public:
  /// Turns the columns of the spec's fields, which are not states, into one of the sketch's items.
  using Bind = std::function<ColumnPtr(std::span<const ColumnPtr>)>;

  SketchAggregator(SketchRule<Sketch> rule, Bind bind)
      : Aggregator({.bytesPerGroup = sizeof(Sketch)}), rule_(std::move(rule)), bind_(std::move(bind)) {}

  [[nodiscard]] ColumnPtr bindInput(ColumnPtr input) const override { return bindFields({&input, 1}); }

  [[nodiscard]] ColumnPtr bindFields(std::span<const ColumnPtr> fields) const override {
    return fields.size() == 1 && fields[0]->type() == ValueType::State ? fields[0] : bind_(fields);
  }

  [[nodiscard]] std::unique_ptr<Accumulator> makeAccumulator(bool /*groupsMayStayEmpty*/) const override {
    return std::make_unique<SketchAccumulator<Sketch>>(rule_);
  }

 private:
  SketchRule<Sketch> rule_;
  Bind bind_;
};

}  // namespace henge
