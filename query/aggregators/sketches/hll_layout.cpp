// An HLL sketch is a short list of coupons, a hash set of them, or registers of 4, 6 or 8 bits.
#include <cmath>

#include "query/aggregators/sketches/layouts.hpp"
#include "query/aggregators/state.hpp"

namespace henge {
namespace {

enum class HllMode : std::uint8_t { List, Set, Registers };
enum class HllWidth : std::uint8_t { FourBits, SixBits, EightBits };

struct HllPreamble {
  static constexpr std::uint8_t kVersion = 1;
  static constexpr std::uint8_t kFamily = 7;
  /// Tells a reader that there is no running estimate, as after any union.
  static constexpr std::uint8_t kOutOfOrderFlag = 16;
  /// By mode.
  static constexpr std::array<std::uint8_t, 3> kLengths{2, 3, 10};

  /// In 32-bit words.
  std::uint8_t length = 0;
  std::uint8_t version = kVersion;
  std::uint8_t family = kFamily;
  std::uint8_t lgK = 0;
  /// Of the table of coupons, which a compact sketch holds without its gaps.
  std::uint8_t lgSlots = 0;
  std::uint8_t flags = kCompactFlag;
  /// A list's length, or what is added to every register of 4 bits.
  std::uint8_t countOrBase = 0;
  std::uint8_t widthAndMode = 0;

  [[nodiscard]] HllMode mode() const { return static_cast<HllMode>(widthAndMode & 3U); }
  [[nodiscard]] HllWidth width() const { return static_cast<HllWidth>((widthAndMode >> 2U) & 3U); }

  void setMode(HllMode mode) {
    length = kLengths.at(static_cast<std::size_t>(mode));
    widthAndMode = (static_cast<unsigned>(HllWidth::EightBits) << 2U) | static_cast<unsigned>(mode);
  }
};

/// Follows the preamble of registers.
struct HllTotals {
  double runningEstimate;
  /// The sums of 2^-rank, over ranks below 32 and over the others.
  std::array<double, 2> inversePowers;
  std::uint32_t registersAtBase;
  /// Coupons that follow the registers, for ranks that 4 bits cannot hold.
  std::uint32_t exceptions;
};

void readCoupons(ByteReader& in, const HllPreamble& preamble, std::uint32_t count, HyperLogLog& sketch) {
  const bool hasGaps = (preamble.flags & kCompactFlag) == 0 && count > 0;
  for (auto slots = hasGaps ? 1U << preamble.lgSlots : count; slots > 0; --slots) {
    if (const auto coupon = in.fixed<std::uint32_t>(); coupon != 0) {
      sketch.raise(coupon, coupon >> HyperLogLog::kAddressBits);
    }
  }
}

void readRegisters(ByteReader& in, const HllPreamble& preamble, HyperLogLog& sketch) {
  const auto totals = in.fixed<HllTotals>();
  const auto count = 1U << preamble.lgK;
  const auto bits = 4 + (2 * static_cast<unsigned>(preamble.width()));
  const auto bytes = in.raw((count * bits / 8) + (preamble.width() == HllWidth::SixBits ? 1 : 0));
  const auto byteAt = [&](std::size_t at) { return at < bytes.size() ? std::uint8_t(bytes[at]) : 0U; };
  const unsigned base = preamble.width() == HllWidth::FourBits ? preamble.countOrBase : 0;
  sketch.useRegisters(preamble.lgK);
  for (std::uint32_t slot = 0; slot < count; ++slot) {
    const auto first = slot * bits;
    const auto pair = byteAt(first / 8) | (byteAt((first / 8) + 1) << 8U);
    // The mark of an exception is all ones, which is no more than the exception's rank.
    sketch.raise(slot, base + ((pair >> (first % 8)) & ((1U << bits) - 1)));
  }
  readCoupons(in, preamble, totals.exceptions, sketch);
  checkState(std::ranges::max(sketch.registers()) > 0);
}

void writeRegisters(std::span<const std::uint8_t> registers, ByteWriter& out) {
  HllTotals totals{};
  for (const auto rank : registers) {
    totals.inversePowers[rank < 32 ? 0 : 1] += std::ldexp(1.0, -rank);
    totals.registersAtBase += rank == 0 ? 1 : 0;
  }
  out.fixed(totals);
  out.raw(asBytes(registers));
}

}  // namespace

HyperLogLog readHllLayout(ByteReader& in) {
  const auto preamble = std::bit_cast<HllPreamble>(in.fixed<std::uint64_t>());
  checkState(preamble.version == HllPreamble::kVersion && preamble.family == HllPreamble::kFamily &&
             HyperLogLog::isValidLgK(preamble.lgK) && preamble.lgSlots < 32 &&
             preamble.mode() <= HllMode::Registers && preamble.width() <= HllWidth::EightBits &&
             preamble.length == HllPreamble::kLengths.at(static_cast<std::size_t>(preamble.mode())));
  HyperLogLog sketch(preamble.lgK);
  if ((preamble.flags & kEmptyFlag) != 0) {
    return sketch;
  }
  if (preamble.mode() == HllMode::Registers) {
    readRegisters(in, preamble, sketch);
  } else {
    const auto count = preamble.mode() == HllMode::List ? preamble.countOrBase : in.fixed<std::uint32_t>();
    readCoupons(in, preamble, count, sketch);
  }
  return sketch;
}

std::string layoutOf(HyperLogLog sketch) {
  constexpr std::size_t kListSlots = 8;
  constexpr std::size_t kLeastSetSlots = 32;
  const auto count = sketch.coupons().size();
  // A set is at most three quarters full, and has at most an eighth as many slots as there are registers.
  const auto slots =
      count < kListSlots ? kListSlots : std::max(kLeastSetSlots, std::bit_ceil(((4 * count) + 2) / 3));
  HllPreamble preamble{.lgK = sketch.lgK()};
  ByteWriter out;
  if (count == 0 || slots > std::max(kListSlots, (std::size_t{1} << sketch.lgK()) / 8)) {
    preamble.setMode(HllMode::Registers);
    preamble.flags |= HllPreamble::kOutOfOrderFlag;
    out.fixed(preamble);
    sketch.useRegisters(sketch.lgK());
    writeRegisters(sketch.registers(), out);
    return out.take();
  }
  preamble.setMode(count < kListSlots ? HllMode::List : HllMode::Set);
  preamble.lgSlots = static_cast<std::uint8_t>(std::countr_zero(slots));
  preamble.countOrBase = static_cast<std::uint8_t>(count < kListSlots ? count : 0);
  out.fixed(preamble);
  if (preamble.mode() == HllMode::Set) {
    out.fixed(static_cast<std::uint32_t>(count));
  }
  out.raw(asBytes(sketch.coupons()));
  return out.take();
}

}  // namespace henge
