#include "query/aggregators/sketches/quantile_sketch.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "query/aggregators/sketches/mix_bits.hpp"
#include "query/aggregators/state.hpp"

namespace henge {

void QuantileSketch::add(double value) {
  if (!std::isnan(value)) {
    ++count_;
    widenTo(value);
    keep(0, value);
    compactFrom(0);
  }
}

void QuantileSketch::addLevel(std::size_t level, std::string_view packedValues) {
  const auto values = packedValues.size() / sizeof(double);
  checkState(level < 63 && packedValues.size() % sizeof(double) == 0 &&
             values <= (std::uint64_t{INT64_MAX} - count_) >> level);
  count_ += values << level;
  for (ByteReader in(packedValues); in.remaining() > 0;) {
    const auto value = in.fixed<double>();
    widenTo(value);
    keep(level, value);
  }
  compactFrom(level);
}

void QuantileSketch::widenTo(double value) {
  checkState(!std::isnan(value));
  least_ = std::min(least_, value);
  most_ = std::max(most_, value);
}

void QuantileSketch::keep(std::size_t level, double value) {
  if (level >= levels_.size()) {
    heapBytes_ += sizeof(decltype(levels_)::value_type) * (level + 1 - levels_.size());
    levels_.reserve(level + 1);
    levels_.resize(level + 1);
  }
  const auto before = levels_[level].capacity();
  levels_[level].push_back(value);
  heapBytes_ += sizeof(double) * (levels_[level].capacity() - before);
}

void QuantileSketch::compactFrom(std::size_t level) {
  for (; level < levels_.size() && levels_[level].size() >= 2 * std::size_t{k_}; ++level) {
    auto values = std::move(levels_[level]);
    // One of an odd number stays behind.
    const auto paired = std::span(values).subspan(values.size() % 2);
    std::ranges::sort(paired);
    // The coin comes from the values, so that runs repeat and yet the sketches of different rows disagree.
    const auto coin = mixBits(mixBits(count_ + level) ^ std::bit_cast<std::uint64_t>(paired[k_])) & 1U;
    for (auto at = coin; at < paired.size(); at += 2) {
      keep(level + 1, paired[at]);
    }
    values.resize(values.size() % 2);
    levels_[level] = std::move(values);
  }
}

QuantileSketch QuantileSketch::emptyLike(ByteReader state) {
  const auto k = state.varint();
  checkState(isValidK(k));
  return QuantileSketch(static_cast<std::int64_t>(k));
}

void QuantileSketch::merge(ByteReader& in) {
  checkState(isValidK(in.varint()));
  const auto levels = in.varint();
  for (std::size_t level = 0; level < levels; ++level) {
    addLevel(level, in.sized());
  }
  if (levels > 1) {
    widenTo(in.fixed<double>());
    widenTo(in.fixed<double>());
  }
}

void QuantileSketch::write(ByteWriter& out) const {
  out.varint(k_);
  out.varint(levels_.size());
  for (const auto& level : levels_) {
    out.sized(asBytes(std::span(level)));
  }
  // A sketch of one level has all of its values.
  if (levels_.size() > 1) {
    out.fixed(least_);
    out.fixed(most_);
  }
}

std::vector<QuantileSketch::Ranked> QuantileSketch::ranked() const {
  std::vector<Ranked> all;
  for (std::size_t level = 0; level < levels_.size(); ++level) {
    for (const auto value : levels_[level]) {
      all.push_back({value, std::uint64_t{1} << level});
    }
  }
  std::ranges::sort(all, {}, &Ranked::value);
  for (std::size_t at = 1; at < all.size(); ++at) {
    all[at].count += all[at - 1].count;
  }
  return all;
}

std::vector<double> QuantileSketch::quantiles(std::span<const double> fractions) const {
  const auto all = ranked();
  std::vector<double> values(fractions.size(), std::nan(""));
  for (std::size_t at = 0; at < fractions.size() && !isEmpty(); ++at) {
    // In binary 0.07 of 100 is a little over 7, which must not be rounded up to 8.
    const auto share = fractions[at] * static_cast<double>(count_);
    const auto rank = static_cast<std::uint64_t>(std::ceil(share * (1 - 0x1p-50)));
    if (rank <= 1 || rank >= count_) {
      values[at] = rank <= 1 ? least_ : most_;
    } else {
      values[at] = std::ranges::lower_bound(all, rank, {}, &Ranked::count)->value;
    }
  }
  return values;
}

std::vector<double> QuantileSketch::countsUpTo(std::span<const double> points) const {
  const auto all = ranked();
  std::vector<double> counts(points.size());
  std::ranges::transform(points, counts.begin(), [&](double point) {
    const auto above = std::ranges::upper_bound(all, point, {}, &Ranked::value);
    return above == all.begin() ? 0 : static_cast<double>(std::prev(above)->count);
  });
  return counts;
}

std::string QuantileSketch::describe() const {
  if (isEmpty()) {
    return "Quantiles sketch: no values";
  }
  return fmt::format("Quantiles sketch: {} values from {} to {}; {} kept", count_, formatFloating(least_),
                     formatFloating(most_), ranked().size());
}

}  // namespace henge
