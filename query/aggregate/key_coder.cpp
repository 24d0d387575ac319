#include "query/aggregate/key_coder.hpp"

#include <cmath>

#include "segment/dictionary_order.hpp"
#include "segment/vector_loop.hpp"

namespace henge {
namespace {

class TextCoder final : public KeyCoder {
 public:
  TextCoder(std::vector<ColumnPtr> columns, CommonIds ids)
      : columns_(std::move(columns)), ids_(std::move(ids)) {}

  [[nodiscard]] std::uint64_t radix() const override { return ids_.dictionary->size(); }

  [[nodiscard]] KeyCodes encode(std::size_t table, const Selection& selection) const override {
    auto texts = columns_[table]->read(selection);
    if (ids_.maps[table]) {
      remapIds(texts.ids, *ids_.maps[table]);
    }
    return {.digits = std::move(texts.ids), .rowEnds = std::move(texts.rowEnds)};
  }

  [[nodiscard]] ColumnPtr decode(KeyCodes codes) const override {
    return makeColumn({.type = columns_[0]->type(), .ids = std::move(codes.digits)}, ids_.dictionary);
  }

 private:
  std::vector<ColumnPtr> columns_;
  CommonIds ids_;
};

/// Digit 0 is null, and digit 1 the least value.
class NarrowLongCoder final : public KeyCoder {
 public:
  NarrowLongCoder(std::vector<ColumnPtr> columns, Bounds<std::int64_t> bounds)
      : columns_(std::move(columns)), bounds_(bounds) {}

  [[nodiscard]] std::uint64_t radix() const override {
    return static_cast<std::uint64_t>(bounds_.most - bounds_.least) + 2;
  }

  [[nodiscard]] KeyCodes encode(std::size_t table, const Selection& selection) const override {
    const auto& column = *columns_[table];
    const auto digitOf = [least = static_cast<std::uint32_t>(bounds_.least)](std::int64_t value) {
      return static_cast<std::uint32_t>(value) - least + 1;
    };
    const auto bounds = column.longBoundsOf(selection.block());
    if (bounds && bounds->least == bounds->most && !column.shape().nullable && !column.shape().multiValue) {
      return {.constant = digitOf(bounds->least)};
    }
    if (auto longs = column.readNarrow(selection)) {
      kernels::vectorLoop(selection.count(), [digits = longs->offsets.data(), first = digitOf(longs->base)](
                                                 std::size_t at) { digits[at] += first; });
      return {.digits = std::move(longs->offsets)};
    }
    auto values = column.read(selection);
    KeyCodes codes{.digits = Buffer<std::uint32_t>(values.longs.size()),
                   .rowEnds = std::move(values.rowEnds)};
    std::ranges::transform(values.longs, codes.digits.begin(), digitOf);
    for (std::size_t at = 0; at < values.nulls.size(); ++at) {
      codes.digits[at] = values.nulls[at] != 0 ? 0 : codes.digits[at];
    }
    return codes;
  }

  [[nodiscard]] ColumnPtr decode(KeyCodes codes) const override {
    auto values = Vector::ofNulls(ValueType::Long, codes.digits.size());
    for (std::size_t at = 0; at < codes.digits.size(); ++at) {
      values.longs[at] = bounds_.least + (std::max(codes.digits[at], 1U) - 1);
      values.nulls[at] = codes.digits[at] == 0 ? 1 : 0;
    }
    return makeColumn(std::move(values));
  }

 private:
  std::vector<ColumnPtr> columns_;
  Bounds<std::int64_t> bounds_;
};

/// The word holds the number's bits, and the digit is 1 for null.
class WideNumberCoder : public KeyCoder {
 public:
  explicit WideNumberCoder(std::vector<ColumnPtr> columns) : columns_(std::move(columns)) {}

  [[nodiscard]] std::uint64_t radix() const override {
    return std::ranges::any_of(columns_, [](const auto& column) { return column->shape().nullable; }) ? 2 : 1;
  }
  [[nodiscard]] bool isWide() const override { return true; }

  [[nodiscard]] KeyCodes encode(std::size_t table, const Selection& selection) const override {
    auto values = columns_[table]->read(selection);
    KeyCodes codes{.digits = Buffer<std::uint32_t>(values.valueCount(), 0),
                   .words = {values.longs.begin(), values.longs.end()},
                   .rowEnds = std::move(values.rowEnds)};
    codes.words.resize(codes.digits.size());
    kernels::vectorLoop(
        values.doubles.size(), [words = codes.words.data(), numbers = values.doubles.data()](std::size_t at) {
          words[at] = std::bit_cast<std::uint64_t>(std::isnan(numbers[at]) ? std::nan("") : numbers[at]);
        });
    for (std::size_t at = 0; at < values.nulls.size(); ++at) {
      codes.digits[at] = values.nulls[at];
      codes.words[at] = values.nulls[at] != 0 ? 0 : codes.words[at];
    }
    return codes;
  }

  [[nodiscard]] ColumnPtr decode(KeyCodes codes) const override {
    Vector values{.type = columns_[0]->type(), .nulls = {codes.digits.begin(), codes.digits.end()}};
    if (values.type == ValueType::Long) {
      values.longs.assign(codes.words.begin(), codes.words.end());
    } else {
      values.doubles.resize(codes.words.size());
      std::ranges::transform(codes.words, values.doubles.begin(),
                             [](auto bits) { return std::bit_cast<double>(bits); });
    }
    return makeColumn(std::move(values));
  }

 private:
  std::vector<ColumnPtr> columns_;
};

/// For more buckets than are worth listing.
class WideBucketCoder final : public WideNumberCoder {
 public:
  WideBucketCoder(std::vector<ColumnPtr> times, TimeBuckets buckets)
      : WideNumberCoder(std::move(times)), buckets_(std::move(buckets)) {}

  [[nodiscard]] KeyCodes encode(std::size_t table, const Selection& selection) const override {
    auto codes = WideNumberCoder::encode(table, selection);
    BucketCursor cursor(buckets_);
    for (auto& word : codes.words) {
      word = static_cast<std::uint64_t>(
          toMillis(cursor.bucketOf(fromMillis(static_cast<std::int64_t>(word))).start));
    }
    return codes;
  }

 private:
  TimeBuckets buckets_;
};

/// The digit is the bucket's place in a list. Stored rows are sorted by time, so most blocks lie in one
/// bucket and their times are never read.
class ListedBucketCoder final : public KeyCoder {
 public:
  static constexpr std::int64_t kMaxBuckets = 65536;

  ListedBucketCoder(std::vector<ColumnPtr> times, const TimeBuckets& buckets, Interval extent)
      : times_(std::move(times)), edges_{toMillis(buckets.bucketOf(extent.start).start)} {
    while (edges_.back() < toMillis(extent.end)) {
      edges_.push_back(toMillis(buckets.bucketOf(fromMillis(edges_.back())).end));
    }
  }

  [[nodiscard]] std::uint64_t radix() const override { return edges_.size() - 1; }

  [[nodiscard]] KeyCodes encode(std::size_t table, const Selection& selection) const override {
    const auto bounds = times_[table]->longBoundsOf(selection.block());
    if (bounds && digitOf(bounds->least) == digitOf(bounds->most)) {
      return {.constant = digitOf(bounds->least)};
    }
    const auto times = times_[table]->read(selection).longs;
    KeyCodes codes{.digits = Buffer<std::uint32_t>(times.size())};
    std::uint32_t digit = 0;
    for (std::size_t at = 0; at < times.size(); ++at) {
      if (times[at] < edges_[digit] || times[at] >= edges_[digit + 1]) {
        digit = digitOf(times[at]);
      }
      codes.digits[at] = digit;
    }
    return codes;
  }

  [[nodiscard]] ColumnPtr decode(KeyCodes codes) const override {
    return makeColumn({.longs = gather(edges_, codes.digits)});
  }

 private:
  [[nodiscard]] std::uint32_t digitOf(std::int64_t millis) const {
    return static_cast<std::uint32_t>(std::ranges::upper_bound(edges_, millis) - edges_.begin() - 1);
  }

  std::vector<ColumnPtr> times_;
  Buffer<std::int64_t> edges_;
};

}  // namespace

KeyCoderPtr makeTextCoder(std::vector<ColumnPtr> columns, CommonIds ids) {
  return std::make_unique<const TextCoder>(std::move(columns), std::move(ids));
}

KeyCoderPtr makeNumberCoder(std::vector<ColumnPtr> columns) {
  Bounds<std::int64_t> all{INT64_MAX, INT64_MIN};
  for (const auto& column : columns) {
    const auto bounds = column->longBounds().value_or(Bounds<std::int64_t>{INT64_MIN, INT64_MAX});
    all = {std::min(all.least, bounds.least), std::max(all.most, bounds.most)};
  }
  if (static_cast<std::uint64_t>(all.most) - static_cast<std::uint64_t>(all.least) < INT32_MAX) {
    return std::make_unique<const NarrowLongCoder>(std::move(columns), all);
  }
  return std::make_unique<const WideNumberCoder>(std::move(columns));
}

KeyCoderPtr makeBucketCoder(std::vector<ColumnPtr> times, const Granularity& granularity, Interval extent) {
  TimeBuckets buckets(granularity);
  if ((extent.end - extent.start) / granularity.meanLength() < ListedBucketCoder::kMaxBuckets) {
    return std::make_unique<const ListedBucketCoder>(std::move(times), buckets, extent);
  }
  return std::make_unique<const WideBucketCoder>(std::move(times), std::move(buckets));
}

}  // namespace henge
