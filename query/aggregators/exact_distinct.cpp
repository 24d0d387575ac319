// exactDistinct: for each group a set of integers and a set of dictionary ids. Texts are read only when a
// state leaves the accumulator, or when a group has both kinds.

#include "query/aggregators/distinct_values.hpp"
#include "query/aggregators/families.hpp"
#include "query/aggregators/sketches/integer_set.hpp"
#include "query/aggregators/sketches/lazy_set.hpp"
#include "query/aggregators/state.hpp"
#include "query/expression/cast.hpp"
#include "segment/dictionary_order.hpp"

namespace henge {
namespace {

/// Ids for an accumulator's texts. They are those of the first dictionary that it meets, which is copied only
/// if text comes from elsewhere.
class TextIds {
 public:
  /// Whether that dictionary's ids can be used as they are.
  bool adopt(const DictionaryPtr& dictionary) {
    if (!borrowed_ && !own_) {
      borrowed_ = dictionary;
    }
    return borrowed_ == dictionary;
  }

  bool adopt(const TextIds& other) { return !other.own_ && (!other.borrowed_ || adopt(other.borrowed_)); }

  std::uint32_t intern(std::string_view text) {
    if (!own_) {
      own_.emplace();
      if (borrowed_) {
        own_->internAll(*borrowed_);
      }
    }
    return own_->intern(text);
  }

  /// Null if there has been no text.
  [[nodiscard]] DictionaryPtr dictionary() const { return own_ ? own_->snapshot() : borrowed_; }
  [[nodiscard]] std::size_t heapBytes() const { return own_ ? own_->heapBytes() : 0; }

 private:
  DictionaryPtr borrowed_;
  std::optional<DictionaryBuilder> own_;
};

class DistinctSets final : public Accumulator {
 public:
  void resize(std::size_t groups) override { groups_ = groups; }

  [[nodiscard]] std::size_t heapBytes() const override {
    return setBytes_ + textIds_.heapBytes() + (sizeof(IntegerSet) * std::min(integers_.size(), ids_.size()));
  }

  void add(const AggregatorBatch& batch, GroupNumbers groups) override {
    addValues(batch.values, batch.dictionary, groups);
  }

  void merge(const Vector& states, const DictionaryPtr& dictionary, GroupNumbers groups) override {
    Buffer<std::uint32_t> groupOfValue;
    for (std::size_t row = 0; row < states.rowEnds.size(); ++row) {
      groupOfValue.resize(states.rowEnds[row], groups[row]);
    }
    addValues(states, dictionary, states.isMultiValue() ? groupOfValue : groups);
  }

  void mergeFrom(const Accumulator& other, GroupNumbers otherGroups, GroupNumbers groups) override {
    const auto& from = static_cast<const DistinctSets&>(other);
    if (!textIds_.adopt(from.textIds_)) {
      Accumulator::mergeFrom(other, otherGroups, groups);
      return;
    }
    for (const auto sets : {&DistinctSets::integers_, &DistinctSets::ids_}) {
      for (std::size_t at = 0; at < groups.size(); ++at) {
        if (const auto& set = setOf(from.*sets, otherGroups[at]); !set.isEmpty()) {
          sized(this->*sets)[groups[at]].addAll(set, setBytes_);
        }
      }
    }
  }

  [[nodiscard]] ColumnPtr states(GroupNumbers groups) const override {
    const auto dictionary = textIds_.dictionary();
    StateColumnBuilder column;
    for (const auto group : groups) {
      if (const auto values = valuesIn(group, dictionary); values.size() == 0) {
        column.addNull();
      } else {
        auto out = beginState(StateKind::DistinctValues);
        values.write(out);
        column.add(out.bytes());
      }
    }
    return column.take();
  }

  [[nodiscard]] ColumnPtr results(GroupNumbers groups) const override {
    const auto dictionary = textIds_.dictionary();
    Vector counts;
    for (const auto group : groups) {
      const auto& integers = setOf(integers_, group);
      const auto& ids = setOf(ids_, group);
      const bool hasBoth = !integers.isEmpty() && !ids.isEmpty();
      counts.longs.push_back(static_cast<std::int64_t>(hasBoth ? valuesIn(group, dictionary).size()
                                                               : integers.size() + ids.size()));
    }
    return makeColumn(std::move(counts));
  }

  /// Multi-value text, whatever the values were, so that queries on the metric need only its ids.
  [[nodiscard]] ColumnPtr stored(GroupNumbers groups) const override {
    auto dictionary = textIds_.dictionary();
    const bool keepsIds = dictionary && integers_.empty();
    DictionaryBuilder spelled;
    Vector rows{.type = ValueType::String};
    for (const auto group : groups) {
      if (keepsIds) {
        std::ranges::copy(setOf(ids_, group).values(), std::back_inserter(rows.ids));
      } else {
        spellOut(valuesIn(group, dictionary), spelled, rows.ids);
      }
      if (rows.ids.size() == rows.rowStart(rows.rowEnds.size())) {
        rows.ids.push_back(kNullId);
      }
      rows.rowEnds.push_back(static_cast<std::uint32_t>(rows.ids.size()));
    }
    dictionary = sortDictionary(keepsIds ? dictionary : spelled.snapshot(), rows.ids);
    for (std::size_t row = 0; row < groups.size(); ++row) {
      std::sort(rows.ids.begin() + rows.rowStart(row), rows.ids.begin() + rows.rowEnds[row]);
    }
    return makeColumn(std::move(rows), std::move(dictionary));
  }

 private:
  /// A list of sets grows only once its kind of value comes, and most accumulators see one kind.
  std::vector<IntegerSet>& sized(std::vector<IntegerSet>& sets) const {
    sets.resize(groups_);
    return sets;
  }

  static const IntegerSet& setOf(const std::vector<IntegerSet>& sets, std::uint32_t group) {
    static const IntegerSet kEmpty;
    return group < sets.size() ? sets[group] : kEmpty;
  }

  static void spellOut(const DistinctValues& values, DictionaryBuilder& spelled, Buffer<std::uint32_t>& ids) {
    for (const auto integer : values.integers) {
      ids.push_back(spelled.intern(std::to_string(static_cast<std::int64_t>(integer))));
    }
    for (const auto text : values.texts) {
      ids.push_back(spelled.intern(text));
    }
  }

  /// `groups` has one for each value.
  void addValues(const Vector& values, const DictionaryPtr& dictionary, GroupNumbers groups) {
    if (values.type == ValueType::State) {
      addStates(values, dictionary, groups);
    } else if (values.type == ValueType::Long) {
      addEach(integers_, values.longs.data(), groups, [&](std::size_t at) { return values.isNullAt(at); });
    } else if (dictionary->size() > 1) {
      Buffer<std::uint32_t> interned;
      if (!textIds_.adopt(dictionary)) {
        for (const auto id : values.ids) {
          interned.push_back(id == kNullId ? id : textIds_.intern((*dictionary)[id]));
        }
      }
      const auto* ids = (interned.empty() ? values.ids : interned).data();
      addEach(ids_, ids, groups, [ids](std::size_t at) { return ids[at] == kNullId; });
    }
  }

  template <class Integer, class IsNullAt>
  void addEach(std::vector<IntegerSet>& list, const Integer* values, GroupNumbers groups, IsNullAt isNullAt) {
    constexpr std::size_t kPrefetchDistance = 32;
    auto* sets = sized(list).data();
    for (std::size_t at = 0; at < groups.size(); ++at) {
      __builtin_prefetch(&sets[groups[std::min(at + (2 * kPrefetchDistance), groups.size() - 1)]]);
      if (const auto ahead = at + kPrefetchDistance; ahead < groups.size()) {
        sets[groups[ahead]].prefetch(static_cast<std::uint64_t>(values[ahead]));
      }
      if (!isNullAt(at)) {
        sets[groups[at]].add(static_cast<std::uint64_t>(values[at]), setBytes_);
      }
    }
  }

  void addStates(const Vector& states, const DictionaryPtr& dictionary, GroupNumbers groups) {
    DistinctValues values;
    forEachState(states, dictionary, StateKind::DistinctValues, [&](std::uint32_t row, ByteReader& in) {
      values.read(in);
      for (const auto integer : values.integers) {
        sized(integers_)[groups[row]].add(integer, setBytes_);
      }
      for (const auto text : values.texts) {
        sized(ids_)[groups[row]].add(textIds_.intern(text), setBytes_);
      }
    });
  }

  [[nodiscard]] DistinctValues valuesIn(std::uint32_t group, const DictionaryPtr& dictionary) const {
    DistinctValues values{setOf(integers_, group).values()};
    const auto givenAsIntegers = values.integers.size();
    for (const auto id : setOf(ids_, group).values()) {
      const auto text = (*dictionary)[static_cast<std::uint32_t>(id)];
      if (const auto integer = integerSpelledBy(text)) {
        values.integers.push_back(static_cast<std::uint64_t>(*integer));
      } else {
        values.texts.push_back(text);
      }
    }
    sortTail(values.integers, givenAsIntegers);
    return values;
  }

  std::size_t groups_ = 0;
  std::vector<IntegerSet> integers_;
  std::vector<IntegerSet> ids_;
  TextIds textIds_;
  std::size_t setBytes_ = 0;
};

class ExactDistinctAggregator final : public Aggregator {
 public:
  ExactDistinctAggregator()
      : Aggregator({.bytesPerGroup = sizeof(IntegerSet), .takesBacklog = true, .wantsCommonIds = true}) {}

  [[nodiscard]] ColumnPtr bindInput(ColumnPtr input) const override {
    const bool isReadAsText = isFloating(input->type()) || isArray(input->type());
    return isReadAsText ? castColumn(std::move(input), ValueType::String) : input;
  }

  [[nodiscard]] std::unique_ptr<Accumulator> makeAccumulator(bool /*groupsMayStayEmpty*/) const override {
    return std::make_unique<DistinctSets>();
  }
};

AggregatorPtr makeExactDistinct(const AggregatorSpec& /*spec*/) {
  return std::make_shared<ExactDistinctAggregator>();
}

}  // namespace

Choices<AggregatorFunction> exactDistinctAggregators() {
  return {{"exactDistinct",
           {.inputType = ValueType::String,
            .make = makeExactDistinct,
            .takesStates = true,
            .storedType = kExactDistinctType}}};
}

}  // namespace henge
