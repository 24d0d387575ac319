#include "query/aggregators/sketches/layouts.hpp"
#include "query/aggregators/state.hpp"

namespace henge {
namespace {

struct ThetaPreamble {
  static constexpr std::uint8_t kVersion = 3;
  static constexpr std::uint8_t kUpdatableFamily = 2;
  static constexpr std::uint8_t kCompactFamily = 3;
  static constexpr std::uint8_t kOrderedFlag = 16;
  static constexpr std::uint16_t kDefaultSeedHash = 0x93CC;

  /// Its length in words, in the low six bits. The second word holds the count, and the third theta.
  std::uint8_t words = 1;
  std::uint8_t version = kVersion;
  std::uint8_t family = kCompactFamily;
  std::uint8_t lgSize = 0;
  std::uint8_t lgSlots = 0;
  std::uint8_t flags = kReadOnlyFlag | kCompactFlag | kOrderedFlag;
  std::uint16_t seedHash = kDefaultSeedHash;
};

}  // namespace

ThetaSketch readThetaLayout(ByteReader& in) {
  const auto preamble = std::bit_cast<ThetaPreamble>(in.fixed<std::uint64_t>());
  const auto words = preamble.words & 0x3FU;
  const bool isCompact = preamble.family == ThetaPreamble::kCompactFamily;
  checkState(preamble.version == ThetaPreamble::kVersion && words >= 1 && words <= 3 &&
             (isCompact || preamble.family == ThetaPreamble::kUpdatableFamily));
  ThetaSketch sketch;
  if ((preamble.flags & kEmptyFlag) != 0) {
    return sketch;
  }
  // Beside the count is a sampling rate, which theta already reflects.
  const auto count = words > 1 ? static_cast<std::uint32_t>(in.fixed<std::uint64_t>()) : 1;
  const auto theta = words > 2 ? in.fixed<std::uint64_t>() : ThetaSketch::kMaxTheta;
  checkState(preamble.seedHash == ThetaPreamble::kDefaultSeedHash && theta > 0 && preamble.lgSlots < 32);
  sketch.lowerTheta(theta);
  for (auto slots = isCompact ? count : 1U << preamble.lgSlots; slots > 0; --slots) {
    if (const auto hash = in.fixed<std::int64_t>(); hash != 0) {
      sketch.add(hash);
    }
  }
  return sketch;
}

std::string layoutOf(const ThetaSketch& sketch) {
  const bool isSampled = sketch.theta() != ThetaSketch::kMaxTheta;
  ByteWriter out;
  out.fixed(ThetaPreamble{.words = isSampled ? std::uint8_t{3} : std::uint8_t{2}});
  out.fixed(static_cast<std::uint32_t>(sketch.hashes().size()));
  out.fixed(1.0F);
  if (isSampled) {
    out.fixed(sketch.theta());
  }
  out.raw(asBytes(sketch.hashes()));
  return out.take();
}

}  // namespace henge
