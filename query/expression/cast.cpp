#include "query/expression/cast.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include "query/expression/batch_charge.hpp"
#include "query/expression/coercion.hpp"
#include "query/expression/computed_column.hpp"
#include "segment/vector_loop.hpp"

namespace henge {
namespace {

class NumberAsNumber final : public Column {
 public:
  NumberAsNumber(ColumnPtr source, ValueType type)
      : Column({type, source->shape().nullable, source->shape().multiValue}, source->rows()),
        source_(std::move(source)) {}

  [[nodiscard]] Vector read(const Selection& selection) const override {
    auto values = source_->read(selection);
    if (type() == ValueType::Long) {
      values.longs.resize(values.doubles.size());
      std::ranges::transform(values.doubles, values.longs.begin(), truncateToLong);
      values.doubles = {};
    } else if (values.type == ValueType::Long) {
      values.doubles.resize(values.longs.size());
      kernels::vectorLoop(values.longs.size(),
                          [to = values.doubles.data(), from = values.longs.data()](std::size_t at) {
                            to[at] = static_cast<double>(from[at]);
                          });
      values.longs = {};
    }
    if (type() == ValueType::Float) {
      std::ranges::transform(values.doubles, values.doubles.begin(), roundToFloat);
    }
    values.type = type();
    return values;
  }

 private:
  ColumnPtr source_;
};

/// Parses each dictionary entry once.
class TextAsNumber final : public Column {
 public:
  TextAsNumber(ColumnPtr source, ValueType type)
      : Column({type, true, source->shape().multiValue}, source->rows()), source_(std::move(source)) {
    const auto dictionary = source_->dictionary();
    numbers_ = Vector::ofNulls(type, dictionary->size());
    for (std::uint32_t id = 1; id < dictionary->size(); ++id) {
      const auto number = convert(std::string((*dictionary)[id]), type);
      numbers_.nulls[id] = isNull(number) ? 1 : 0;
      if (const auto* whole = std::get_if<std::int64_t>(&number)) {
        numbers_.longs[id] = *whole;
      } else if (const auto* floating = std::get_if<double>(&number)) {
        numbers_.doubles[id] = *floating;
      }
    }
  }

  [[nodiscard]] Vector read(const Selection& selection) const override {
    auto texts = source_->read(selection);
    auto values = numbers_.takeValues(texts.ids);
    values.rowEnds = std::move(texts.rowEnds);
    return values;
  }

 private:
  ColumnPtr source_;
  Vector numbers_;
};

/// For codes such as HTTP statuses: a dictionary of the whole range spares a pass over the rows.
class NarrowLongAsText final : public Column {
 public:
  static constexpr std::uint64_t kMaxRange = 4096;

  NarrowLongAsText(ColumnPtr source, Bounds<std::int64_t> bounds)
      : Column({ValueType::String, source->shape().nullable, source->shape().multiValue}, source->rows()),
        source_(std::move(source)),
        least_(bounds.least) {
    Dictionary::Storage texts;
    for (std::int64_t offset = 0; offset <= bounds.most - bounds.least; ++offset) {
      texts.append(std::to_string(bounds.least + offset));
    }
    dictionary_ = Dictionary::of(std::move(texts), false);
  }

  [[nodiscard]] Vector read(const Selection& selection) const override {
    auto numbers = source_->read(selection);
    Vector texts{.type = ValueType::String, .ids = Buffer<std::uint32_t>(numbers.longs.size())};
    for (std::size_t at = 0; at < texts.ids.size(); ++at) {
      texts.ids[at] =
          numbers.isNullAt(at) ? kNullId : static_cast<std::uint32_t>(numbers.longs[at] - least_ + 1);
    }
    texts.rowEnds = std::move(numbers.rowEnds);
    return texts;
  }

  [[nodiscard]] DictionaryPtr dictionary() const override { return dictionary_; }

 private:
  ColumnPtr source_;
  std::int64_t least_;
  DictionaryPtr dictionary_;
};

bool isNarrowLong(const Column& column) {
  const auto bounds = column.longBounds();
  return bounds && static_cast<std::uint64_t>(bounds->most) - static_cast<std::uint64_t>(bounds->least) <
                       NarrowLongAsText::kMaxRange;
}

ColumnPtr numberAsText(const ColumnPtr& column) {
  if (isNarrowLong(*column)) {
    const ColumnPtr texts = std::make_shared<const NarrowLongAsText>(column, *column->longBounds());
    return expression::charged(texts, texts->dictionarySize().heapBytes);
  }
  auto numbers = column->readAll();
  const bool whole = numbers.type == ValueType::Long;
  Vector texts{.type = ValueType::String, .ids = Buffer<std::uint32_t>(numbers.valueCount(), kNullId)};
  DictionaryBuilder dictionary;
  boost::unordered_flat_map<std::int64_t, std::uint32_t> idsByBits;
  for (std::size_t at = 0; at < texts.ids.size(); ++at) {
    if (numbers.isNullAt(at)) {
      continue;
    }
    auto& id = idsByBits[whole ? numbers.longs[at] : std::bit_cast<std::int64_t>(numbers.doubles[at])];
    if (id == kNullId) {
      id = dictionary.intern(whole ? std::to_string(numbers.longs[at])
                                   : formatFloating(numbers.doubles[at], numbers.type));
    }
    texts.ids[at] = id;
  }
  texts.rowEnds = std::move(numbers.rowEnds);
  return expression::chargedColumn(makeColumn(std::move(texts), dictionary.snapshot()));
}

}  // namespace

ColumnPtr castColumn(ColumnPtr column, ValueType type) {
  const auto from = column->type();
  if (from == type) {
    return column;
  }
  if (from == ValueType::State || type == ValueType::State) {
    fail(ErrorKind::InvalidInput, "A column of type {} cannot be read as {}", typeName(from), typeName(type));
  }
  auto node = expression::nodeBehind(*column);
  // numberAsText reads every row, and an expression may fail for rows that the query leaves out.
  if (from > ValueType::String || type > ValueType::String || (node && type == ValueType::String)) {
    node = expression::castRowsTo(node ? node : expression::Variable::of(column), type);
    return expression::computeColumn(std::move(node), column->rows());
  }
  if (type == ValueType::String) {
    return numberAsText(column);
  }
  if (from == ValueType::String) {
    const auto bytes = column->dictionarySize().entries * (sizeof(double) + sizeof(std::uint8_t));
    return expression::charged(std::make_shared<const TextAsNumber>(std::move(column), type), bytes);
  }
  return std::make_shared<const NumberAsNumber>(std::move(column), type);
}

ValueType commonType(ValueType left, ValueType right) {
  if (left == right) {
    return left;
  }
  if (left == ValueType::State || right == ValueType::State) {
    return ValueType::State;
  }
  if (left == ValueType::Json || right == ValueType::Json) {
    return ValueType::String;
  }
  if (isArray(left) || isArray(right)) {
    const auto scalarOf = [](ValueType type) { return isArray(type) ? elementTypeOf(type) : type; };
    return arrayTypeOf(commonType(scalarOf(left), scalarOf(right)));
  }
  return isNumeric(left) && isNumeric(right) ? ValueType::Double : ValueType::String;
}

}  // namespace henge
