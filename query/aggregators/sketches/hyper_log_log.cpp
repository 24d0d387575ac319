#include "query/aggregators/sketches/hyper_log_log.hpp"

#include <array>
#include <cmath>
#include <numbers>

#include <fmt/core.h>

#include "query/aggregators/sketches/murmur_hash.hpp"
#include "query/aggregators/state.hpp"

namespace henge {
namespace {

/// In a state, this is added to lgK before a list of coupons.
constexpr std::uint8_t kHoldsCoupons = 0x80;

/// Ertl's correction for the share of registers that are empty, which must be below 1.
double sigma(double share) {
  double sum = share;
  for (double weight = 1, previous = -1; sum != previous; weight *= 2) {
    previous = sum;
    share *= share;
    sum += share * weight;
  }
  return sum;
}

}  // namespace

std::uint64_t HyperLogLog::hashOf(std::string_view bytes) {
  const auto [forAddress, forRank] = murmurHashOf(bytes);
  return (forRank & ~std::uint64_t{kAddressMask}) | (forAddress & kAddressMask);
}

HyperLogLog HyperLogLog::emptyLike(ByteReader state) {
  const auto lgK = state.fixed<std::uint8_t>() % kHoldsCoupons;
  checkState(isValidLgK(lgK));
  return HyperLogLog(lgK);
}

void HyperLogLog::merge(ByteReader& in) {
  const auto lgK = emptyLike(in).lgK_;
  if (in.fixed<std::uint8_t>() >= kHoldsCoupons) {
    while (in.remaining() > 0) {
      const auto coupon = in.fixed<std::uint32_t>();
      checkState(coupon > kAddressMask && coupon >> kAddressBits <= kMaxRank);
      addCoupon(coupon);
    }
    return;
  }
  const auto bytes = in.raw(std::size_t{1} << lgK);
  const std::span registers(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
  const auto highest = std::ranges::max(registers);
  checkState(highest > 0 && highest <= kMaxRank);
  if (registers_.empty() || lgK < lgK_) {
    useRegisters(std::min(lgK, lgK_));
  }
  foldIn(registers);
}

void HyperLogLog::settle() {
  coupons_.settle();
  if (sizeof(std::uint32_t) * coupons_.items().size() > std::size_t{1} << lgK_) {
    useRegisters(lgK_);
  }
}

void HyperLogLog::useRegisters(std::uint8_t lgK) {
  lgK_ = lgK;
  foldIn(std::exchange(registers_, std::vector<std::uint8_t>(std::size_t{1} << lgK)));
  const auto listed = std::exchange(coupons_, {});
  for (const auto coupon : listed.items()) {
    addCoupon(coupon);
  }
}

void HyperLogLog::foldIn(std::span<const std::uint8_t> registers) {
  for (; !registers.empty(); registers = registers.subspan(registers_.size())) {
    std::transform(registers_.begin(), registers_.end(), registers.begin(), registers_.begin(),
                   [](std::uint8_t own, std::uint8_t other) { return std::max(own, other); });
  }
}

void HyperLogLog::write(ByteWriter& out) const {
  out.fixed<std::uint8_t>(lgK_ + (registers_.empty() ? kHoldsCoupons : 0));
  out.raw(asBytes(std::span(coupons_.items())));
  out.raw(asBytes(std::span(registers_)));
}

double HyperLogLog::estimate() const {
  if (registers_.empty()) {
    // Linear counting. Two ranks agree a third of the time, which in effect triples the addresses.
    constexpr double kCoupons = 3.0 * (1U << kAddressBits);
    const auto taken = static_cast<double>(coupons_.items().size()) / kCoupons;
    return std::round(kCoupons * std::abs(std::log1p(-taken)));
  }
  std::array<std::uint32_t, kMaxRank + 1> counts{};
  for (const auto rank : registers_) {
    ++counts[rank];
  }
  // His correction for full registers is left out: they fill only past 2^38 values each.
  double sum = 0;
  for (auto rank = kMaxRank; rank > 0; --rank) {
    sum = (sum + counts[rank]) / 2;
  }
  const auto size = static_cast<double>(registers_.size());
  sum += size * sigma(counts[0] / size);
  // Flajolet's constant for this many registers, which takes out the bias of small sketches.
  return size * size / (2 * std::numbers::ln2 * (1 + (1.079 / size)) * sum);
}

double HyperLogLog::bound(std::int64_t deviations) const {
  constexpr double kCouponError = 5e-5;
  const auto error = registers_.empty() ? kCouponError : 1.04 / std::sqrt(registers_.size());
  return std::max(estimate() / (1 - (static_cast<double>(deviations) * error)),
                  static_cast<double>(coupons_.items().size()));
}

std::string HyperLogLog::describe() const {
  return fmt::format("HLL sketch: estimate {}, from {} to {} at one standard deviation; {}",
                     formatFloating(estimate()), formatFloating(bound(-1)), formatFloating(bound(1)),
                     registers_.empty() ? fmt::format("{} coupons", coupons_.items().size())
                                        : fmt::format("{} registers", registers_.size()));
}

}  // namespace henge
