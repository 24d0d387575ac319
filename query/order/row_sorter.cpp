#include "query/order/row_sorter.hpp"

#include <cmath>
#include <numeric>
#include <ranges>

#include "query/expression/cast.hpp"
#include "segment/dictionary_order.hpp"
#include "segment/kernels.hpp"

namespace henge {
namespace {

constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63U;

std::uint64_t sortKeyOf(double value, Ordering ordering) {
  if (std::isnan(value)) {
    return ordering == Ordering::FiniteLast ? 2 : UINT64_MAX;
  }
  if (std::isinf(value) && ordering == Ordering::FiniteLast) {
    return value < 0 ? 0 : 1;
  }
  const auto bits = std::bit_cast<std::uint64_t>(value);
  return (bits & kSignBit) != 0 ? ~bits : bits | kSignBit;
}

/// For each of `count` items, its place among the distinct ones.
template <class Less>
Buffer<std::uint32_t> ranksBy(std::size_t count, Less less) {
  auto sorted = sequence(count);
  std::ranges::stable_sort(sorted, less);
  Buffer<std::uint32_t> ranks(count, 0);
  for (std::size_t at = 1; at < count; ++at) {
    ranks[sorted[at]] = ranks[sorted[at - 1]] + (less(sorted[at - 1], sorted[at]) ? 1 : 0);
  }
  return ranks;
}

Buffer<std::uint64_t> textSortKeys(Vector texts, const DictionaryPtr& dictionary, Ordering ordering) {
  if (ordering != Ordering::Natural && ordering != Ordering::Lexicographic) {
    const auto used = trimDictionary(dictionary, texts.ids);
    remapIds(texts.ids, ranksBy(used->size(), [&](std::uint32_t left, std::uint32_t right) {
               return right != kNullId &&
                      (left == kNullId || compareText((*used)[left], (*used)[right], ordering) < 0);
             }));
  } else if (!dictionary->isSorted()) {
    sortDictionary(dictionary, texts.ids);
  }
  if (!texts.isMultiValue()) {
    return {texts.ids.begin(), texts.ids.end()};
  }
  const auto list = [&](std::uint32_t row) {
    return std::span(texts.ids).subspan(texts.rowStart(row), texts.rowEnds[row] - texts.rowStart(row));
  };
  const auto ranks = ranksBy(texts.rows(), [&](std::uint32_t left, std::uint32_t right) {
    return std::ranges::lexicographical_compare(list(left), list(right));
  });
  return {ranks.begin(), ranks.end()};
}

/// Numbers that sort as the values do. Null numbers are equal to each other.
Buffer<std::uint64_t> sortKeys(const Column& column, std::span<const std::uint32_t> rows, Ordering ordering) {
  auto values = column.take(rows);
  if (!isNumeric(values.type)) {
    return textSortKeys(std::move(values), column.dictionary(), ordering);
  }
  Buffer<std::uint64_t> keys(rows.size());
  if (values.type == ValueType::Long) {
    std::ranges::transform(values.longs, keys.begin(),
                           [](auto value) { return static_cast<std::uint64_t>(value) ^ kSignBit; });
  } else {
    std::ranges::transform(values.doubles, keys.begin(),
                           [&](auto value) { return sortKeyOf(value, ordering); });
  }
  for (std::size_t at = 0; at < values.nulls.size(); ++at) {
    keys[at] = values.nulls[at] != 0 ? 0 : keys[at];
  }
  return keys;
}

/// A key past which none of the first `count` lies, or the largest one if that would not save much.
std::uint64_t lastKeyNeeded(std::span<const std::uint64_t> keys, std::size_t count) {
  if (count * 4 > keys.size()) {
    return UINT64_MAX;
  }
  std::vector<std::uint64_t> smallest(keys.begin(), keys.begin() + static_cast<std::ptrdiff_t>(count));
  std::ranges::make_heap(smallest);
  for (const auto key : keys.subspan(count)) {
    if (key < smallest.front()) {
      std::ranges::pop_heap(smallest);
      smallest.back() = key;
      std::ranges::push_heap(smallest);
    }
  }
  return smallest.front();
}

/// A stable radix sort by the upper halves, which have `bits` bits. The lower halves must ascend.
void sortByUpperHalf(Buffer<std::uint64_t>& items, unsigned bits, Buffer<std::uint64_t>& spare) {
  if (items.size() <= 16) {
    std::ranges::sort(items);
    return;
  }
  constexpr unsigned kWidestDigit = 11;
  const auto widest = std::min<unsigned>(std::bit_width(items.size()), kWidestDigit);
  const auto passes = (bits + widest - 1) / widest;
  const auto digitBits = (bits + passes - 1) / passes;
  const auto digits = std::size_t{1} << digitBits;
  std::array<std::uint32_t, 1U << kWidestDigit> starts;
  spare.resize(items.size());
  for (unsigned shift = 32; shift < 32 + bits; shift += digitBits) {
    std::fill_n(starts.begin(), digits, 0);
    for (const auto item : items) {
      ++starts[(item >> shift) & (digits - 1)];
    }
    std::exclusive_scan(starts.begin(), starts.begin() + digits, starts.begin(), 0U);
    for (const auto item : items) {
      spare[starts[(item >> shift) & (digits - 1)]++] = item;
    }
    items.swap(spare);
  }
}

/// Sorts the rows of one tie after another, in the same buffers.
class TieSorter {
 public:
  /// Orders `rows`, which ascend and begin at `place` in the whole order, as far as the first `kept` need.
  void sort(std::span<std::uint32_t> rows, std::span<const std::uint64_t> keys, std::uint32_t place,
            std::uint32_t kept) {
    if (std::ranges::is_sorted(keys)) {
      noteTies(keys, std::identity(), place, kept);
      return;
    }
    const auto last = lastKeyNeeded(keys, kept);
    if (last == UINT64_MAX && sortIfClose(rows, keys)) {
      noteTies(packed_, [](std::uint64_t item) { return item >> 32U; }, place, kept);
      return;
    }
    items_.resize(rows.size());
    std::size_t count = 0;
    for (std::size_t at = 0; at < rows.size(); ++at) {
      items_[count] = {.item = rows[at], .key = keys[at]};
      count += keys[at] <= last ? 1 : 0;
    }
    items_.resize(count);
    kernels::sort(items_);
    std::ranges::transform(items_, rows.begin(), &kernels::KeyedItem::item);
    noteTies(items_, std::mem_fn(&kernels::KeyedItem::key), place, kept);
  }

  std::vector<Range> takeTies() { return std::move(ties_); }

 private:
  /// Ids, and the times of a few weeks, differ in so few bits that a key and its row fit one word.
  bool sortIfClose(std::span<std::uint32_t> rows, std::span<const std::uint64_t> keys) {
    auto least = keys[0];
    auto most = keys[0];
    for (const auto key : keys) {
      least = std::min(least, key);
      most = std::max(most, key);
    }
    if (most - least > UINT32_MAX) {
      return false;
    }
    packed_.resize(rows.size());
    std::ranges::transform(keys, rows, packed_.begin(),
                           [least](auto key, auto row) { return ((key - least) << 32U) | row; });
    sortByUpperHalf(packed_, std::bit_width(most - least), spare_);
    std::ranges::copy(packed_, rows.begin());
    return true;
  }

  template <class Items, class KeyOf>
  void noteTies(const Items& sorted, KeyOf keyOf, std::uint32_t place, std::uint32_t kept) {
    for (std::uint32_t begin = 0, end = 1; begin < kept; begin = end++) {
      while (end < sorted.size() && keyOf(sorted[end]) == keyOf(sorted[begin])) {
        ++end;
      }
      if (end - begin > 1) {
        ties_.push_back({place + begin, place + end});
      }
    }
  }

  Buffer<kernels::KeyedItem> items_;
  Buffer<std::uint64_t> packed_;
  Buffer<std::uint64_t> spare_;
  std::vector<Range> ties_;
};

}  // namespace

RowSorter::RowSorter(std::size_t rows) : order_(sequence(rows)) {
  if (rows > 1) {
    ties_.push_back({0, static_cast<std::uint32_t>(rows)});
  }
}

void RowSorter::sortBy(const ColumnPtr& column, SortOrder order) {
  const bool numeric = isNumeric(column->type());
  if (!ties_.empty() && column->shape().nullable && (numeric || order.nulls != NullPlace::Smallest)) {
    // A number takes all 64 bits of a key, so null gets a pass of its own.
    const bool last = order.putsNullsLast();
    const auto values = column->take(tiedRows());
    Buffer<std::uint64_t> keys(values.rows());
    for (std::size_t row = 0; row < keys.size(); ++row) {
      keys[row] = values.isNullAt(values.rowStart(row)) == last ? 1 : 0;
    }
    refine(keys);
  }
  if (ties_.empty()) {
    return;
  }
  const bool byValue = order.ordering == Ordering::Natural || order.ordering == Ordering::Numeric ||
                       order.ordering == Ordering::FiniteLast;
  const auto source = numeric && !byValue ? castColumn(column, ValueType::String) : column;
  auto keys = sortKeys(*source, tiedRows(), order.ordering);
  if (order.descending) {
    std::ranges::transform(keys, keys.begin(), std::bit_not());
  }
  refine(keys);
}

void RowSorter::refine(const Buffer<std::uint64_t>& keys) {
  TieSorter sorter;
  std::span<const std::uint64_t> unread = keys;
  for (const auto tie : ties_) {
    sorter.sort(std::span(order_).subspan(tie.begin, tie.size()), unread.first(tie.size()), tie.begin,
                placesKeptIn(tie));
    unread = unread.subspan(tie.size());
  }
  ties_ = sorter.takeTies();
}

void RowSorter::limitEachTie(std::size_t count) {
  dropped_.resize(order_.size(), count == 0);
  if (count == 0) {
    ties_.clear();
  }
  for (const auto tie : ties_) {
    if (count < tie.size()) {
      std::fill(dropped_.begin() + tie.begin + static_cast<std::ptrdiff_t>(count), dropped_.begin() + tie.end,
                true);
    }
  }
}

Buffer<std::uint32_t> RowSorter::takeOrder() {
  if (!dropped_.empty()) {
    std::size_t kept = 0;
    for (std::size_t place = 0; place < order_.size(); ++place) {
      order_[kept] = order_[place];
      kept += dropped_[place] ? 0 : 1;
    }
    order_.resize(kept);
  }
  return std::move(order_);
}

Buffer<std::uint32_t> RowSorter::tiedRows() const {
  Buffer<std::uint32_t> rows;
  for (const auto tie : ties_) {
    rows.insert(rows.end(), order_.begin() + tie.begin, order_.begin() + tie.end);
  }
  return rows;
}

std::uint32_t RowSorter::placesKeptIn(Range tie) const {
  if (dropped_.empty()) {
    return tie.size();
  }
  const auto places = std::views::iota(tie.begin, tie.end);
  return static_cast<std::uint32_t>(
      std::ranges::partition_point(places, [&](auto place) { return !dropped_[place]; }) - places.begin());
}

}  // namespace henge
