// First, last and any: a value with its time, and its row's place to break ties.

#include "query/aggregators/families.hpp"
#include "query/aggregators/state.hpp"
#include "query/expression/batch_charge.hpp"
#include "query/expression/cast.hpp"
#include "query/expression/computed_column.hpp"

namespace henge {
namespace {

constexpr AggregatorOption kMaxStringBytesOption{"maxStringBytes", AggregatorOption::Kind::Integer, 1024, 0,
                                                 INT32_MAX};
constexpr AggregatorOption kJoinValuesOption{"aggregateMultipleValues", AggregatorOption::Kind::Flag, 1};

/// Any is the first, so that it does not vary between runs. It differs in also taking rows without a time.
enum class Pick : std::uint8_t { First, Last, Any };

struct PickRule {
  Pick pick;
  ValueType type;
  std::size_t maxStringBytes;
};

/// Stored by number.
enum class PickedKind : std::uint8_t { Null, Long, Double, Text, Nothing };

struct Picked {
  std::int64_t time = 0;
  std::uint64_t place = 0;
  /// A number's bits. For text, its index in the batch that it was last picked from.
  std::uint64_t bits = 0;
  PickedKind kind = PickedKind::Nothing;
};

/// Never cuts a character in two.
std::string_view cutText(std::string_view text, std::size_t maxBytes) {
  auto end = std::min(maxBytes, text.size());
  while (end > 0 && end < text.size() && (static_cast<std::uint8_t>(text[end]) & 0xC0U) == 0x80) {
    --end;
  }
  return text.substr(0, end);
}

Value readPickedValue(ByteReader& in) {
  const auto kind = in.fixed<PickedKind>();
  if (kind == PickedKind::Long) {
    return in.fixed<std::int64_t>();
  }
  if (kind == PickedKind::Double) {
    return in.fixed<double>();
  }
  checkState(kind == PickedKind::Null || kind == PickedKind::Text);
  return kind == PickedKind::Null ? Value() : Value(std::string(in.sized()));
}

class Picker final : public Accumulator {
 public:
  explicit Picker(PickRule rule) : rule_(rule) {}

  void resize(std::size_t groups) override {
    picked_.resize(groups);
    texts_.resize(isNumeric(rule_.type) ? 0 : groups);
  }

  [[nodiscard]] std::size_t heapBytes() const override { return textBytes_; }

  void add(const AggregatorBatch& batch, GroupNumbers groups) override {
    if (batch.values.type == ValueType::State) {
      mergeStates(batch.values, batch.dictionary, groups, batch.places);
    } else if (isNumeric(rule_.type)) {
      addNumbers(batch, groups);
    } else {
      addTexts(batch, groups);
    }
  }

  void merge(const Vector& states, const DictionaryPtr& dictionary, GroupNumbers groups) override {
    mergeStates(states, dictionary, groups, {});
  }

  [[nodiscard]] ColumnPtr states(GroupNumbers groups) const override { return write(groups, true); }

  /// A place means nothing outside its query, and a stored row has its own.
  [[nodiscard]] ColumnPtr stored(GroupNumbers groups) const override { return write(groups, false); }

  [[nodiscard]] ColumnPtr results(GroupNumbers groups) const override {
    std::vector<Value> values(groups.size());
    for (std::size_t at = 0; at < groups.size(); ++at) {
      const auto& picked = picked_[groups[at]];
      if (picked.kind == PickedKind::Long) {
        values[at] = std::bit_cast<std::int64_t>(picked.bits);
      } else if (picked.kind == PickedKind::Double) {
        values[at] = std::bit_cast<double>(picked.bits);
      } else if (picked.kind == PickedKind::Text) {
        values[at] = texts_[groups[at]];
      }
    }
    return columnOfValues(values, rule_.type);
  }

 private:
  /// If it wins, the group is left with a null of that time and place. Of equals, the last to come is last.
  bool offer(std::uint32_t group, std::int64_t time, std::uint64_t place) {
    auto& picked = picked_[group];
    const bool isEarlier = time < picked.time || (time == picked.time && place < picked.place);
    if (picked.kind != PickedKind::Nothing && isEarlier == (rule_.pick == Pick::Last)) {
      return false;
    }
    picked = {time, place, 0, PickedKind::Null};
    return true;
  }

  bool offerRow(const AggregatorBatch& batch, std::size_t at, std::uint32_t group) {
    if (batch.times.isNullAt(at)) {
      return rule_.pick == Pick::Any && offer(group, 0, batch.places[at]);
    }
    return offer(group, batch.times.longs[at], batch.places[at]);
  }

  void setNumber(std::uint32_t group, std::int64_t number) {
    picked_[group].bits = std::bit_cast<std::uint64_t>(number);
    picked_[group].kind = PickedKind::Long;
  }

  void setNumber(std::uint32_t group, double number) {
    picked_[group].bits = std::bit_cast<std::uint64_t>(number);
    picked_[group].kind = PickedKind::Double;
  }

  void setText(std::uint32_t group, std::string_view text, expression::BatchCharge& charge) {
    const auto before = texts_[group].capacity();
    texts_[group] = cutText(text, rule_.maxStringBytes);
    charge.add(texts_[group].capacity() - before);
    textBytes_ += texts_[group].capacity() - before;
    picked_[group].kind = PickedKind::Text;
  }

  void addNumbers(const AggregatorBatch& batch, GroupNumbers groups) {
    const auto& values = batch.values;
    for (std::size_t at = 0; at < groups.size(); ++at) {
      if (!offerRow(batch, at, groups[at]) || values.isNullAt(at)) {
        continue;
      }
      if (rule_.type == ValueType::Long) {
        setNumber(groups[at], values.longs[at]);
      } else {
        setNumber(groups[at], values.doubles[at]);
      }
    }
  }

  /// Rows come in order of time, so each may be the last so far. Only a batch's final winners are copied.
  void addTexts(const AggregatorBatch& batch, GroupNumbers groups) {
    Buffer<std::uint32_t> winners;
    for (std::uint32_t at = 0; at < groups.size(); ++at) {
      if (offerRow(batch, at, groups[at])) {
        picked_[groups[at]].bits = at;
        winners.push_back(at);
      }
    }
    expression::BatchCharge charge;
    for (const auto at : winners) {
      if (picked_[groups[at]].bits == at && batch.values.ids[at] != kNullId) {
        setText(groups[at], (*batch.dictionary)[batch.values.ids[at]], charge);
      }
    }
  }

  /// A state keeps its own time. It may be of any first or last, so its value is converted.
  void mergeStates(const Vector& states, const DictionaryPtr& dictionary, GroupNumbers groups,
                   std::span<const std::uint64_t> rowPlaces) {
    expression::BatchCharge charge;
    forEachState(states, dictionary, StateKind::TimedValue, [&](std::uint32_t row, ByteReader& in) {
      const auto time = in.fixed<std::int64_t>();
      const auto place = in.varint();
      const auto given = readPickedValue(in);
      const auto group = groups[row];
      if (offer(group, time, place == 0 && !rowPlaces.empty() ? rowPlaces[row] : place)) {
        std::visit(
            Overloaded{[](std::monostate) {}, [&](const std::string& text) { setText(group, text, charge); },
                       [&](auto number) { setNumber(group, number); }},
            convert(given, rule_.type));
      }
    });
  }

  [[nodiscard]] ColumnPtr write(GroupNumbers groups, bool withPlaces) const {
    StateColumnBuilder column;
    for (const auto group : groups) {
      const auto& picked = picked_[group];
      if (picked.kind == PickedKind::Nothing) {
        column.addNull();
        continue;
      }
      auto out = beginState(StateKind::TimedValue);
      out.fixed(picked.time);
      out.varint(withPlaces ? picked.place : 0);
      out.fixed(picked.kind);
      if (picked.kind == PickedKind::Text) {
        out.sized(texts_[group]);
      } else if (picked.kind != PickedKind::Null) {
        out.fixed(picked.bits);
      }
      column.add(out.bytes());
    }
    return column.take();
  }

  PickRule rule_;
  std::vector<Picked> picked_;
  std::vector<std::string> texts_;
  std::size_t textBytes_ = 0;
};

/// A row's several values become one text, as Java prints a list: [a, b].
ColumnPtr joinValuesOfRows(const Column& column) {
  const auto values = column.readAll();
  const auto dictionary = column.dictionary();
  DictionaryBuilder joined;
  const auto singles = joined.internAll(*dictionary);
  Vector rows{.type = ValueType::String};
  std::string text;
  for (std::size_t row = 0; row < values.rows(); ++row) {
    const auto ids = std::span(values.ids).first(values.rowStart(row + 1)).subspan(values.rowStart(row));
    if (ids.size() == 1) {
      rows.ids.push_back(singles[ids[0]]);
      continue;
    }
    text.clear();
    for (const auto id : ids) {
      text.append(text.empty() ? "[" : ", ").append(id == kNullId ? "null" : (*dictionary)[id]);
    }
    rows.ids.push_back(joined.intern(text += ']'));
  }
  return expression::chargedColumn(makeColumn(std::move(rows), joined.snapshot()));
}

class PickAggregator final : public Aggregator {
 public:
  PickAggregator(PickRule rule, bool joinsValues)
      : Aggregator({.bytesPerGroup = sizeof(Picked) + (isNumeric(rule.type) ? 0 : sizeof(std::string)),
                    .isFixedSize = isNumeric(rule.type),
                    .readsOrder = true}),
        rule_(rule),
        joinsValues_(joinsValues && !isNumeric(rule.type)) {}

  [[nodiscard]] ColumnPtr bindInput(ColumnPtr input) const override {
    if (input->type() == ValueType::State) {
      return input;
    }
    const auto values = castColumn(std::move(input), rule_.type);
    return joinsValues_ && values->shape().multiValue ? joinValuesOfRows(*values) : values;
  }

  [[nodiscard]] std::unique_ptr<Accumulator> makeAccumulator(bool /*groupsMayStayEmpty*/) const override {
    return std::make_unique<Picker>(rule_);
  }

 private:
  PickRule rule_;
  bool joinsValues_;
};

AggregatorPtr makePick(const AggregatorSpec& spec) {
  auto pick = spec.function.ends_with("First") ? Pick::First : Pick::Last;
  pick = spec.function.ends_with("Any") ? Pick::Any : pick;
  const auto maxBytes = static_cast<std::size_t>(optionOf(spec, kMaxStringBytesOption));
  return std::make_shared<PickAggregator>(PickRule{pick, *functionOf(spec).inputType, maxBytes},
                                          optionOf(spec, kJoinValuesOption) != 0);
}

}  // namespace

Choices<AggregatorFunction> firstLastAggregators() {
  Choices<AggregatorFunction> functions;
  const auto add = [&](ValueType type, std::string_view storedType, std::array<std::string_view, 3> names) {
    for (const auto name : names) {
      const bool isAny = name == names.back();
      AggregatorFunction function{.inputType = type,
                                  .make = makePick,
                                  .takesStates = true,
                                  .storedType = storedType,
                                  .takesTimeColumn = !isAny};
      if (type == ValueType::String) {
        function.options = isAny ? std::vector{kMaxStringBytesOption, kJoinValuesOption}
                                 : std::vector{kMaxStringBytesOption};
      }
      functions.emplace_back(name, std::move(function));
    }
  };
  add(ValueType::Long, "serializablePairLongLong", {"longFirst", "longLast", "longAny"});
  add(ValueType::Float, "serializablePairLongFloat", {"floatFirst", "floatLast", "floatAny"});
  add(ValueType::Double, "serializablePairLongDouble", {"doubleFirst", "doubleLast", "doubleAny"});
  add(ValueType::String, "serializablePairLongString", {"stringFirst", "stringLast", "stringAny"});
  return functions;
}

}  // namespace henge
