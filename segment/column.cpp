#include "segment/column.hpp"

#include <algorithm>

#include "segment/dictionary_order.hpp"
#include "segment/kernels.hpp"

namespace henge {
namespace {

ColumnShape shapeOf(const Vector& values) {
  const bool nullable = isNumeric(values.type) ? std::ranges::count(values.nulls, 1) > 0
                                               : std::ranges::count(values.ids, kNullId) > 0;
  return {values.type, nullable, values.valueCount() > values.rows()};
}

class PlainColumn final : public Column {
 public:
  PlainColumn(Vector values, DictionaryPtr dictionary)
      : Column(shapeOf(values), values.rows()),
        values_(std::move(values)),
        dictionary_(std::move(dictionary)) {
    if (!shape().nullable) {
      values_.nulls = {};
    }
    if (!shape().multiValue) {
      values_.rowEnds = {};
    }
    for (std::uint32_t block = 0; type() == ValueType::Long && block < blocksFor(rows()); ++block) {
      const auto first = values_.rowStart(std::size_t{block} * kBlockRows);
      const auto end = values_.rowStart(std::min(rows(), std::size_t{block + 1} * kBlockRows));
      const auto [least, most] = kernels::extremes(std::span(values_.longs).subspan(first, end - first));
      blockBounds_.push_back({least, most});
      bounds_ = bounds_ ? Bounds{std::min(least, bounds_->least), std::max(most, bounds_->most)}
                        : blockBounds_.back();
    }
  }

  [[nodiscard]] Vector read(const Selection& selection) const override {
    if (selection.isWhole()) {
      return values_.slice(selection.firstRow(), selection.count());
    }
    Buffer<std::uint32_t> selected;
    selected.reserve(selection.count());
    selection.appendRows(selected);
    return values_.take(selected);
  }

  [[nodiscard]] Vector take(std::span<const std::uint32_t> rows) const override { return values_.take(rows); }
  [[nodiscard]] Vector readAll() const override { return values_; }
  [[nodiscard]] std::size_t valueCount() const override { return values_.valueCount(); }
  [[nodiscard]] DictionaryPtr dictionary() const override { return dictionary_; }
  [[nodiscard]] std::optional<Bounds<std::int64_t>> longBounds() const override { return bounds_; }
  [[nodiscard]] std::optional<Bounds<std::int64_t>> longBoundsOf(std::uint32_t block) const override {
    return blockBounds_.empty() ? std::nullopt : std::optional(blockBounds_[block]);
  }

 private:
  Vector values_;
  DictionaryPtr dictionary_;
  std::optional<Bounds<std::int64_t>> bounds_;
  std::vector<Bounds<std::int64_t>> blockBounds_;
};

/// One row, repeated.
class ConstantColumn final : public Column {
 public:
  ConstantColumn(ColumnPtr one, std::size_t rows) : Column(one->shape(), rows), one_(std::move(one)) {}

  [[nodiscard]] Vector read(const Selection& selection) const override {
    return one_->take(Buffer<std::uint32_t>(selection.count(), 0));
  }
  [[nodiscard]] DictionaryPtr dictionary() const override { return one_->dictionary(); }
  [[nodiscard]] std::optional<Bounds<std::int64_t>> longBounds() const override { return one_->longBounds(); }

 private:
  ColumnPtr one_;
};

}  // namespace

Vector Column::take(std::span<const std::uint32_t> rows) const {
  Buffer<std::uint32_t> distinct(rows.begin(), rows.end());
  const bool ascending = std::ranges::adjacent_find(rows, std::greater_equal()) == rows.end();
  if (!ascending) {
    std::ranges::sort(distinct);
    distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
  }
  Vector values{.type = type()};
  for (auto row = distinct.begin(); row != distinct.end();) {
    Selection selection(*row / kBlockRows, rows_);
    RowMask mask;
    for (; row != distinct.end() && *row / kBlockRows == selection.block(); ++row) {
      mask.set(*row % kBlockRows);
    }
    selection.keep(mask);
    values.append(read(selection));
  }
  if (ascending) {
    return values;
  }
  Buffer<std::uint32_t> places(rows.size());
  std::ranges::transform(rows, places.begin(), [&](std::uint32_t row) {
    return static_cast<std::uint32_t>(std::ranges::lower_bound(distinct, row) - distinct.begin());
  });
  return values.take(places);
}

DictionarySize Column::dictionarySize() const {
  const auto texts = dictionary();
  return texts ? DictionarySize{texts->size(), texts->heapBytes()} : DictionarySize{};
}

Vector Column::readAll() const {
  Vector values{.type = type()};
  values.withValues([&](auto array) { (values.*array).reserve(rows_); });
  for (std::uint32_t block = 0; block < blocksFor(rows_); ++block) {
    values.append(read(Selection(block, rows_)));
  }
  return values;
}

ColumnPtr makeColumn(Vector values, DictionaryPtr dictionary) {
  return std::make_shared<const PlainColumn>(std::move(values), std::move(dictionary));
}

ColumnPtr columnOfValues(std::span<const Value> values, ValueType type) {
  auto vector = Vector::ofNulls(type, values.size());
  DictionaryBuilder dictionary;
  for (std::size_t at = 0; at < values.size(); ++at) {
    std::visit(Overloaded{[](std::monostate) {}, [&](std::int64_t number) { vector.longs[at] = number; },
                          [&](double number) { vector.doubles[at] = number; },
                          [&](const std::string& text) { vector.ids[at] = dictionary.intern(text); }},
               values[at]);
    if (isNumeric(type)) {
      vector.nulls[at] = isNull(values[at]) ? 1 : 0;
    }
  }
  return makeColumn(std::move(vector), isNumeric(type) ? nullptr : dictionary.snapshot());
}

ColumnPtr constantColumn(const Value& value, ValueType type, std::size_t rows) {
  auto one = Vector::ofNulls(type, 1);
  Dictionary::Storage texts;
  std::visit(
      Overloaded{[](std::monostate) {}, [&](std::int64_t number) { one = {.type = type, .longs = {number}}; },
                 [&](double number) { one = {.type = type, .doubles = {number}}; },
                 [&](const std::string& text) {
                   one.ids = {texts.size()};
                   texts.append(text);
                 }},
      value);
  auto dictionary = isNumeric(type) ? nullptr : Dictionary::of(std::move(texts), true);
  return std::make_shared<const ConstantColumn>(makeColumn(std::move(one), std::move(dictionary)), rows);
}

ColumnPtr copyRows(const Column& column, std::span<const std::uint32_t> rows) {
  auto values = column.take(rows);
  auto dictionary = isNumeric(column.type()) ? nullptr : trimDictionary(column.dictionary(), values.ids);
  return makeColumn(std::move(values), std::move(dictionary));
}

}  // namespace henge
