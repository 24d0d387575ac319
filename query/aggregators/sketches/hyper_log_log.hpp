// HyperLogLog, with the estimator of Ertl's "New cardinality estimation algorithms for HyperLogLog sketches",
// which needs no table of biases. A sketch depends only on the set of hashes, never on their order.
#pragma once

#include "base/bytes.hpp"
#include "query/aggregators/sketches/lazy_set.hpp"

namespace henge {

/// The precision of Druid's hyperUnique and cardinality.
inline constexpr std::int64_t kHyperUniqueLgK = 11;

class HyperLogLog {
 public:
  using Item = std::int64_t;

  static constexpr std::int64_t kLeastLgK = 4;
  static constexpr std::int64_t kMaxLgK = 21;
  /// A coupon is a hash's rank above its address. The rank does not depend on lgK, so registers can be
  /// folded.
  static constexpr std::uint32_t kAddressBits = 26;

  static bool isValidLgK(std::int64_t lgK) { return lgK >= kLeastLgK && lgK <= kMaxLgK; }
  /// Gives the address and the rank that Apache DataSketches gives those bytes.
  static std::uint64_t hashOf(std::string_view bytes);
  static HyperLogLog emptyLike(ByteReader state);

  /// Has 2^lgK registers, or as few as any sketch that is merged in.
  explicit HyperLogLog(std::int64_t lgK = kMaxLgK) : lgK_(static_cast<std::uint8_t>(lgK)) {}

  void add(Item hash) {
    const auto bits = static_cast<std::uint64_t>(hash);
    raise(static_cast<std::uint32_t>(bits), std::countl_zero(bits | kAddressMask) + 1);
  }

  /// Makes the register at the low bits of `address` hold at least that rank.
  void raise(std::uint32_t address, std::uint32_t rank) {
    if (rank > 0) {
      addCoupon((std::min(rank, kMaxRank) << kAddressBits) | (address & kAddressMask));
    }
  }

  /// Stops keeping coupons. `lgK` is no more than the sketch's.
  void useRegisters(std::uint8_t lgK);

  void merge(ByteReader& in);
  void settle();
  void write(ByteWriter& out) const;

  [[nodiscard]] bool isEmpty() const { return registers_.empty() && coupons_.items().empty(); }
  [[nodiscard]] std::size_t heapBytes() const { return registers_.capacity() + coupons_.heapBytes(); }

  [[nodiscard]] std::uint8_t lgK() const { return lgK_; }
  // One of these is empty.
  [[nodiscard]] std::span<const std::uint32_t> coupons() const { return coupons_.items(); }
  [[nodiscard]] std::span<const std::uint8_t> registers() const { return registers_; }

  [[nodiscard]] double estimate() const;
  /// That many standard deviations above the estimate, or below it if negative.
  [[nodiscard]] double bound(std::int64_t deviations) const;
  [[nodiscard]] std::string describe() const;

 private:
  static constexpr std::uint32_t kAddressMask = (1U << kAddressBits) - 1;
  static constexpr std::uint32_t kMaxRank = 64 - kAddressBits + 1;

  void addCoupon(std::uint32_t coupon) {
    if (!registers_.empty()) {
      auto& rank = registers_[coupon & (registers_.size() - 1)];
      rank = std::max(rank, static_cast<std::uint8_t>(coupon >> kAddressBits));
    } else if (coupons_.add(coupon)) {
      settle();
    }
  }

  void foldIn(std::span<const std::uint8_t> registers);

  /// Coupons are kept until they outweigh the registers, so small counts are all but exact.
  LazySet<std::uint32_t> coupons_;
  std::vector<std::uint8_t> registers_;
  std::uint8_t lgK_;
};

}  // namespace henge
