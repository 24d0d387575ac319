// The quantiles sketch of Agarwal and others, "Mergeable Summaries": a value on level n stands for 2^n, and a
// level that reaches 2k values passes every other one up. It is exact below 2k values. Beyond, it depends on
// the order of values and of merges, but on nothing else.
#pragma once

#include <limits>

#include "base/bytes.hpp"

namespace henge {

class QuantileSketch {
 public:
  using Item = double;

  static constexpr std::int64_t kMaxK = 32768;

  static bool isValidK(std::uint64_t k) { return k >= 2 && k <= kMaxK && std::has_single_bit(k); }
  static QuantileSketch emptyLike(ByteReader state);

  explicit QuantileSketch(std::int64_t k = kMaxK) : k_(static_cast<std::uint32_t>(k)) {}

  /// Ignores NaN.
  void add(double value);
  /// Takes values that each stand for 2^level. Throws Corrupt for NaN, or a count past a long.
  void addLevel(std::size_t level, std::string_view packedValues);
  /// Takes note of a value that was counted but not kept.
  void widenTo(double value);

  void merge(ByteReader& in);
  void settle() {}
  void write(ByteWriter& out) const;

  [[nodiscard]] bool isEmpty() const { return count_ == 0; }
  [[nodiscard]] std::size_t heapBytes() const { return heapBytes_; }
  [[nodiscard]] std::uint32_t k() const { return k_; }
  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] double least() const { return least_; }
  [[nodiscard]] double most() const { return most_; }

  /// For each fraction, the least value that has at least that share at or below it. NaN if empty.
  [[nodiscard]] std::vector<double> quantiles(std::span<const double> fractions) const;
  /// How many values are at or below each point.
  [[nodiscard]] std::vector<double> countsUpTo(std::span<const double> points) const;
  [[nodiscard]] std::string describe() const;

 private:
  /// A kept value, and how many it and those before it stand for.
  struct Ranked {
    double value;
    std::uint64_t count;
  };

  void keep(std::size_t level, double value);
  void compactFrom(std::size_t level);
  [[nodiscard]] std::vector<Ranked> ranked() const;

  std::vector<std::vector<double>> levels_;
  std::uint64_t count_ = 0;
  double least_ = std::numeric_limits<double>::infinity();
  double most_ = -std::numeric_limits<double>::infinity();
  std::uint32_t k_;
  std::uint32_t heapBytes_ = 0;
};

}  // namespace henge
