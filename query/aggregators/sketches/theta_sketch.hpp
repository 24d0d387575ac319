// A theta sketch: the hashes below a threshold, which falls so that only the smallest are kept. It depends
// only on the set of hashes. They are Apache DataSketches' hashes, so its sketches and these can be combined.
#pragma once

#include "base/bytes.hpp"
#include "query/aggregators/sketches/lazy_set.hpp"

namespace henge {

class ThetaSketch {
 public:
  using Item = std::int64_t;

  static constexpr std::int64_t kMaxSize = 1 << 26;
  /// Every hash is below this.
  static constexpr std::uint64_t kMaxTheta = INT64_MAX;

  static std::uint64_t hashOf(std::string_view bytes);
  /// A state does not say its size, and needs none to be read.
  static ThetaSketch emptyLike(ByteReader /*state*/) { return ThetaSketch(); }

  explicit ThetaSketch(std::int64_t size = kMaxSize) : size_(static_cast<std::size_t>(size)) {}

  void add(Item hash) {
    if (static_cast<std::uint64_t>(hash) < theta_ && hashes_.add(static_cast<std::uint64_t>(hash))) {
      settle();
    }
  }

  void merge(ByteReader& in);
  void settle();
  void write(ByteWriter& out) const;

  [[nodiscard]] bool isEmpty() const { return hashes_.items().empty() && theta_ == kMaxTheta; }
  [[nodiscard]] std::size_t heapBytes() const { return hashes_.heapBytes(); }
  [[nodiscard]] std::uint64_t theta() const { return theta_; }
  [[nodiscard]] std::span<const std::uint64_t> hashes() const { return hashes_.items(); }

  /// Samples no more than that from now on.
  void lowerTheta(std::uint64_t theta);

  // Both sketches are settled.
  void intersect(const ThetaSketch& other);
  void subtract(const ThetaSketch& other);

  [[nodiscard]] double estimate() const;
  /// That many standard deviations above the estimate, or below it if negative.
  [[nodiscard]] double bound(std::int64_t deviations) const;
  /// In Druid's shape.
  [[nodiscard]] std::string boundsAsJson(std::int64_t deviations) const;
  [[nodiscard]] std::string describe() const;

 private:
  [[nodiscard]] double sampledShare() const;
  [[nodiscard]] bool holds(std::uint64_t hash) const;

  LazySet<std::uint64_t> hashes_;
  std::uint64_t theta_ = kMaxTheta;
  std::size_t size_;
};

}  // namespace henge
