#include "query/filter/column_filter.hpp"

#include <cmath>

#include "base/array.hpp"
#include "query/expression/cast.hpp"
#include "query/expression/computed_column.hpp"
#include "segment/kernels.hpp"

namespace henge {
namespace {

/// With more ranges than this, one lookup for each row beats one vector pass for each range.
constexpr std::size_t kMaxRangePasses = 4;

template <class Passes>
RowMask maskWhere(std::size_t count, Passes passes) {
  RowMask mask;
  for (std::size_t first = 0; first < count; first += 64) {
    std::uint64_t word = 0;
    for (std::size_t bit = 0, bits = std::min<std::size_t>(64, count - first); bit < bits; ++bit) {
      word |= static_cast<std::uint64_t>(passes(first + bit)) << bit;
    }
    mask.words[first / 64] = word;
  }
  return mask;
}

/// Reads the column and tests its values.
class ScanningFilter : public RowFilter {
 public:
  explicit ScanningFilter(ColumnPtr column)
      : column_(std::move(column)), isComputed_(expression::nodeBehind(*column_) != nullptr) {}

  void narrow(Selection& selection) const override {
    const bool multiValue = column_->shape().multiValue;
    if (!multiValue && (isComputed_ ? selection.isWhole() : !selection.isSparse())) {
      selection.keep(testBlock(column_->read(selection.whole())));
      return;
    }
    const auto values = column_->read(selection);
    RowMask passed;
    std::uint32_t row = 0;
    if (multiValue) {
      selection.mask().forEach([&](std::uint32_t place) {
        const auto end = values.rowStart(row + 1);
        for (auto value = values.rowStart(row++); value < end; ++value) {
          passed.set(place, testValue(values, value));
        }
      });
    } else {
      const auto packed = testBlock(values);
      selection.mask().forEach([&](std::uint32_t place) { passed.set(place, packed.test(row++)); });
    }
    selection.keep(passed);
  }

 protected:
  [[nodiscard]] const Column& column() const { return *column_; }

 private:
  [[nodiscard]] virtual RowMask testBlock(const Vector& values) const = 0;
  [[nodiscard]] virtual bool testValue(const Vector& values, std::size_t at) const = 0;

  ColumnPtr column_;
  /// An expression may fail for the rows that earlier tests have left out.
  bool isComputed_;
};

class IdFilter final : public ScanningFilter {
 public:
  IdFilter(ColumnPtr column, std::vector<Range> ranges, std::uint32_t dictionarySize)
      : ScanningFilter(std::move(column)), ranges_(std::move(ranges)) {
    if (ranges_.size() <= kMaxRangePasses) {
      return;
    }
    passing_.assign(kernels::packedWords(dictionarySize, 1), 0);
    for (const auto range : ranges_) {
      for (auto id = range.begin; id < range.end; ++id) {
        passing_[id / 32] |= 1U << (id % 32);
      }
    }
  }

  [[nodiscard]] std::size_t heapBytes() const override {
    return (ranges_.capacity() * sizeof(Range)) + (passing_.size() * sizeof(std::uint32_t));
  }

 private:
  [[nodiscard]] RowMask testBlock(const Vector& values) const override {
    if (ranges_.size() > kMaxRangePasses) {
      return kernels::inSet(values.ids, passing_);
    }
    RowMask mask;
    for (const auto range : ranges_) {
      mask |= kernels::between(std::span(values.ids), range.begin, range.end - 1);
    }
    return mask;
  }

  [[nodiscard]] bool testValue(const Vector& values, std::size_t at) const override {
    const auto id = values.ids[at];
    if (!passing_.empty()) {
      return ((passing_[id / 32] >> (id % 32)) & 1U) != 0;
    }
    bool passes = false;
    for (const auto range : ranges_) {
      passes |= id - range.begin < range.size();
    }
    return passes;
  }

  std::vector<Range> ranges_;
  /// A bit for each id. Empty for a few ranges, which would not repay a table as large as the dictionary.
  Buffer<std::uint32_t> passing_;
};

class BitmapFilter final : public RowFilter {
 public:
  BitmapFilter(const Column& column, const std::vector<Range>& ranges) : blocks_(blocksFor(column.rows())) {
    for (const auto range : ranges) {
      for (auto id = range.begin; id < range.end; ++id) {
        column.index()->markRows(id, blocks_);
      }
    }
  }

  /// Marking a row costs about as much as scanning sixteen.
  static bool pays(const Column& column, const std::vector<Range>& ranges) {
    std::size_t rows = 0;
    for (const auto range : ranges) {
      for (auto id = range.begin; id < range.end; ++id) {
        const auto count = column.index() != nullptr ? column.index()->rowCount(id) : std::nullopt;
        rows += count.value_or(0);
        if (!count || rows * 16 > column.rows()) {
          return false;
        }
      }
    }
    return true;
  }

  void narrow(Selection& selection) const override { selection.keep(blocks_[selection.block()]); }
  [[nodiscard]] bool readsRows() const override { return false; }
  [[nodiscard]] std::size_t heapBytes() const override { return blocks_.size() * sizeof(RowMask); }

 private:
  std::vector<RowMask> blocks_;
};

template <class T>
class NumberFilter final : public ScanningFilter {
 public:
  NumberFilter(ColumnPtr column, std::vector<Bounds<T>> ranges, bool orNull)
      : ScanningFilter(std::move(column)), ranges_(std::move(ranges)), orNull_(orNull) {}

  [[nodiscard]] std::size_t heapBytes() const override { return ranges_.capacity() * sizeof(Bounds<T>); }

  void narrow(Selection& selection) const override {
    if (const auto bounds = column().template boundsOf<T>(selection.block())) {
      const auto range = firstReaching(bounds->least);
      const bool nullable = column().shape().nullable;
      if (range == ranges_.end() || range->least > bounds->most) {
        if (!nullable || !orNull_) {
          selection.keep({});
          return;
        }
      } else if (range->least <= bounds->least && bounds->most <= range->most && (!nullable || orNull_)) {
        return;
      }
    }
    if constexpr (std::is_integral_v<T>) {
      const bool scansRanges = ranges_.size() <= kMaxRangePasses && !selection.isSparse();
      if (const auto longs = scansRanges ? column().readNarrow(selection.whole()) : std::nullopt) {
        selection.keep(testNarrow(*longs));
        return;
      }
    }
    ScanningFilter::narrow(selection);
  }

 private:
  [[nodiscard]] RowMask testNarrow(const NarrowLongs& longs) const {
    const auto offsetOf = [&](std::int64_t value) {
      return static_cast<std::uint64_t>(std::max(value, longs.base)) - static_cast<std::uint64_t>(longs.base);
    };
    RowMask mask;
    for (const auto range : ranges_) {
      if (range.most >= longs.base && offsetOf(range.least) <= UINT32_MAX) {
        mask |= kernels::between(std::span(longs.offsets), offsetOf(range.least),
                                 std::min<std::uint64_t>(offsetOf(range.most), UINT32_MAX));
      }
    }
    return mask;
  }

  [[nodiscard]] auto firstReaching(T value) const {
    return std::ranges::lower_bound(ranges_, value, {}, &Bounds<T>::most);
  }

  [[nodiscard]] RowMask testBlock(const Vector& values) const override {
    if (ranges_.size() > kMaxRangePasses) {
      return maskWhere(values.rows(), [&](std::size_t at) { return testValue(values, at); });
    }
    RowMask mask;
    for (const auto range : ranges_) {
      mask |= kernels::between(std::span(valuesOf<T>(values)), range.least, range.most);
    }
    const auto nulls = maskWhere(values.nulls.size(), [&](std::size_t at) { return values.nulls[at]; });
    return orNull_ ? mask |= nulls : mask.without(nulls);
  }

  [[nodiscard]] bool testValue(const Vector& values, std::size_t at) const override {
    if (values.isNullAt(at)) {
      return orNull_;
    }
    const auto value = valuesOf<T>(values)[at];
    const auto range = firstReaching(value);
    return range != ranges_.end() && range->least <= value;
  }

  std::vector<Bounds<T>> ranges_;
  bool orNull_;
};

std::vector<Bounds<std::int64_t>> longsIn(const std::vector<NumberRange>& ranges) {
  std::vector<Bounds<std::int64_t>> longs;
  for (const auto& range : ranges) {
    const auto least = std::max<ExactNumber>(
        INT64_MIN, range.leastOpen ? std::floor(range.least) + 1 : std::ceil(range.least));
    const auto most =
        std::min<ExactNumber>(INT64_MAX, range.mostOpen ? std::ceil(range.most) - 1 : std::floor(range.most));
    if (least <= most) {
      longs.push_back({static_cast<std::int64_t>(least), static_cast<std::int64_t>(most)});
    }
  }
  return longs;
}

/// Edges are rounded as the stored values were, so that 0.1 finds the float 0.1.
std::vector<Bounds<double>> doublesIn(const std::vector<NumberRange>& ranges, ValueType type) {
  const auto closed = [&](ExactNumber edge, bool open, double inwards) {
    const auto wide = static_cast<double>(edge);
    const auto rounded = type == ValueType::Float ? roundToFloat(wide) : wide;
    return open ? std::nextafter(rounded, inwards) : rounded;
  };
  std::vector<Bounds<double>> doubles;
  for (const auto& range : ranges) {
    const Bounds bounds{closed(range.least, range.leastOpen, HUGE_VAL),
                        closed(range.most, range.mostOpen, -HUGE_VAL)};
    // Nothing lies beyond an infinity, though nextafter stays there.
    const bool isBeyond =
        (range.leastOpen && range.least == HUGE_VAL) || (range.mostOpen && range.most == -HUGE_VAL);
    if (bounds.least <= bounds.most && !isBeyond) {
      doubles.push_back(bounds);
    }
  }
  return doubles;
}

RowFilterPtr filterIds(ColumnPtr column, const std::vector<Range>& ids, bool orNull) {
  const auto dictionary = column->dictionary();
  std::vector<Range> ranges;
  if (orNull && column->shape().nullable) {
    ranges.push_back({kNullId, kNullId + 1});
  }
  for (const auto range : ids) {
    appendIds(ranges, range);
  }
  if (ranges.empty()) {
    return constantFilter(false);
  }
  if (ranges[0] == Range{column->shape().nullable ? 0U : 1U, dictionary->size()}) {
    return constantFilter(true);
  }
  if (BitmapFilter::pays(*column, ranges)) {
    return std::make_unique<const BitmapFilter>(*column, ranges);
  }
  return std::make_unique<const IdFilter>(std::move(column), std::move(ranges), dictionary->size());
}

}  // namespace

RowFilterPtr filterColumn(ColumnPtr column, const Predicate& test, bool orNull) {
  const auto type = column->type();
  const auto numbers = isNumeric(type) ? test.matchingNumbers() : std::nullopt;
  if (!numbers) {
    const auto texts = castColumn(std::move(column), ValueType::String);
    return filterIds(texts, test.matchingIds(*texts->dictionary()), orNull);
  }
  if (type == ValueType::Long) {
    return std::make_unique<const NumberFilter<std::int64_t>>(std::move(column), longsIn(*numbers), orNull);
  }
  return std::make_unique<const NumberFilter<double>>(std::move(column), doublesIn(*numbers, type), orNull);
}

RowFilterPtr filterArrays(ColumnPtr column, const ArrayTest& test, bool orUnknown) {
  const auto arrays = column->dictionary();
  std::vector<Range> ids;
  for (std::uint32_t id = 1; id < arrays->size(); ++id) {
    if (test(decodeArray((*arrays)[id], elementTypeOf(column->type()))).value_or(orUnknown)) {
      appendIds(ids, {id, id + 1});
    }
  }
  return filterIds(std::move(column), ids, orUnknown);
}

RowFilterPtr filterNulls(ColumnPtr column) {
  if (isNumeric(column->type())) {
    return filterColumn(std::move(column), *makePredicate("in", {}), true);
  }
  return filterIds(std::move(column), {}, true);
}

RowFilterPtr filterAtSource(ColumnPtr column, const std::function<RowFilterPtr(ColumnPtr)>& filterOf) {
  const auto node = expression::nodeBehind(*column);
  const auto perEntry = node ? node->perEntry() : std::nullopt;
  if (!perEntry) {
    return filterOf(std::move(column));
  }
  std::vector<Range> ids;
  bool orNull = false;
  for (const auto id : filterOf(perEntry->results)->passingRows(perEntry->results->rows())) {
    if (id == kNullId) {
      orNull = true;
    } else {
      appendIds(ids, {id, id + 1});
    }
  }
  return filterIds(perEntry->source->column(), ids, orNull);
}

}  // namespace henge
