// The count says what follows the extremes: its remainder by 2k in single values, then k values for each bit
// of the quotient.
#include "query/aggregators/sketches/layouts.hpp"
#include "query/aggregators/state.hpp"

namespace henge {
namespace {

/// So that a few bad events cannot overflow the count of the row that they roll up into.
constexpr std::uint64_t kMaxImportedCount = std::uint64_t{1} << 48U;

struct QuantilesPreamble {
  static constexpr std::uint8_t kVersion = 3;
  static constexpr std::uint8_t kFamily = 8;
  static constexpr std::uint8_t kOrderedFlag = 16;

  std::uint8_t words = 2;
  std::uint8_t version = kVersion;
  std::uint8_t family = kFamily;
  std::uint8_t flags = kReadOnlyFlag | kCompactFlag | kOrderedFlag;
  std::uint16_t k = 0;
  std::uint16_t unused = 0;
};

}  // namespace

QuantileSketch readQuantilesLayout(ByteReader& in) {
  const auto preamble = std::bit_cast<QuantilesPreamble>(in.fixed<std::uint64_t>());
  const std::size_t k = preamble.k;
  checkState(preamble.version == QuantilesPreamble::kVersion &&
             preamble.family == QuantilesPreamble::kFamily && QuantileSketch::isValidK(k));
  QuantileSketch sketch(preamble.k);
  if ((preamble.flags & kEmptyFlag) != 0) {
    return sketch;
  }
  const auto count = in.fixed<std::uint64_t>();
  checkState(count <= kMaxImportedCount);
  sketch.widenTo(in.fixed<double>());
  sketch.widenTo(in.fixed<double>());
  const bool hasGaps = (preamble.flags & kCompactFlag) == 0 && count >= 2 * k;
  const auto readLevel = [&](std::size_t level, std::size_t values, std::size_t slots) {
    sketch.addLevel(level, in.raw(sizeof(double) * values));
    in.raw(hasGaps ? sizeof(double) * (slots - values) : 0);
  };
  readLevel(0, count % (2 * k), 2 * k);
  for (std::size_t level = 1, bits = count / (2 * k); bits != 0; ++level, bits >>= 1U) {
    readLevel(level, (bits & 1U) * k, k);
  }
  return sketch;
}

/// Levels here have other sizes, so each of theirs is filled with evenly spaced quantiles. That moves a rank
/// by about 1/2k at most, and not at all below 2k values.
std::string layoutOf(const QuantileSketch& sketch) {
  const std::size_t k = sketch.k();
  std::vector<double> fractions;
  const auto addLevel = [&](std::size_t values) {
    for (std::size_t at = 0; at < values; ++at) {
      fractions.push_back((static_cast<double>(at) + 0.5) / static_cast<double>(values));
    }
  };
  addLevel(sketch.count() % (2 * k));
  for (auto levels = std::popcount(sketch.count() / (2 * k)); levels > 0; --levels) {
    addLevel(k);
  }
  const auto values = sketch.quantiles(fractions);
  ByteWriter out;
  out.fixed(QuantilesPreamble{.k = static_cast<std::uint16_t>(k)});
  out.fixed(sketch.count());
  out.fixed(sketch.least());
  out.fixed(sketch.most());
  out.raw(asBytes(std::span(values)));
  return out.take();
}

}  // namespace henge
