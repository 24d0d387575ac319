#include "query/aggregators/sketches/data_sketches.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "query/aggregators/sketches/quantile_sketch.hpp"
#include "query/aggregators/sketches/theta_sketch.hpp"
#include "query/aggregators/state.hpp"

namespace henge {
namespace {

constexpr std::uint8_t kSerialVersion = 3;
constexpr std::uint8_t kEmptyFlag = 4;
constexpr std::uint8_t kCompactFlag = 8;
/// So that a few bad events cannot overflow the count of the row that they roll up into.
constexpr std::uint64_t kMaxImportedCount = std::uint64_t{1} << 48U;

struct ThetaPreamble {
  static constexpr std::uint8_t kUpdatableFamily = 2;
  static constexpr std::uint8_t kCompactFamily = 3;
  static constexpr std::uint16_t kDefaultSeedHash = 0x93CC;

  /// Its length in words, in the low six bits.
  std::uint8_t words;
  std::uint8_t version;
  std::uint8_t family;
  std::uint8_t lgSize;
  std::uint8_t lgSlots;
  std::uint8_t flags;
  std::uint16_t seedHash;
};

struct QuantilesPreamble {
  static constexpr std::uint8_t kFamily = 8;

  std::uint8_t words;
  std::uint8_t version;
  std::uint8_t family;
  std::uint8_t flags;
  std::uint16_t k;
  std::uint16_t unused;
};

void convertTheta(ByteReader& in, ByteWriter& out) {
  const auto preamble = in.fixed<ThetaPreamble>();
  const auto words = preamble.words & 0x3FU;
  const bool isCompact = preamble.family == ThetaPreamble::kCompactFamily;
  checkState(preamble.version == kSerialVersion && words >= 1 && words <= 3 &&
             (isCompact || preamble.family == ThetaPreamble::kUpdatableFamily));
  ThetaSketch sketch(ThetaSketch::kMaxSize);
  if ((preamble.flags & kEmptyFlag) == 0) {
    // The second word holds the count and a sampling rate, which theta already reflects.
    const auto count = words > 1 ? static_cast<std::uint32_t>(in.fixed<std::uint64_t>()) : 1;
    const auto theta = words > 2 ? in.fixed<std::uint64_t>() : ThetaSketch::kMaxTheta;
    checkState(preamble.seedHash == ThetaPreamble::kDefaultSeedHash && theta > 0 && preamble.lgSlots < 32);
    sketch.lowerTheta(theta);
    for (auto slots = isCompact ? count : 1U << preamble.lgSlots; slots > 0; --slots) {
      if (const auto hash = in.fixed<std::int64_t>(); hash != 0) {
        sketch.add(hash);
      }
    }
  }
  sketch.settle();
  sketch.write(out);
}

/// The count says what follows: its remainder by 2k in single values, then k for each bit of the quotient.
void convertQuantiles(ByteReader& in, ByteWriter& out) {
  const auto preamble = in.fixed<QuantilesPreamble>();
  checkState(preamble.version == kSerialVersion && preamble.family == QuantilesPreamble::kFamily &&
             std::has_single_bit(preamble.k));
  QuantileSketch sketch(QuantileSketch::kMaxK);
  if ((preamble.flags & kEmptyFlag) == 0) {
    const auto count = in.fixed<std::uint64_t>();
    checkState(count <= kMaxImportedCount);
    sketch.widenTo(in.fixed<double>());
    sketch.widenTo(in.fixed<double>());
    const std::size_t k = preamble.k;
    const bool hasGaps = (preamble.flags & kCompactFlag) == 0 && count >= 2 * k;
    const auto readLevel = [&](std::size_t level, std::size_t values, std::size_t slots) {
      sketch.addLevel(level, in.raw(sizeof(double) * values));
      in.raw(hasGaps ? sizeof(double) * (slots - values) : 0);
    };
    readLevel(0, count % (2 * k), 2 * k);
    for (std::size_t level = 1, bits = count / (2 * k); bits != 0; ++level, bits >>= 1U) {
      readLevel(level, (bits & 1U) * k, k);
    }
  }
  sketch.write(out);
}

std::optional<std::string> importSketch(std::string_view base64, StateKind kind,
                                        void (*convertSketch)(ByteReader&, ByteWriter&)) {
  const auto bytes = fromBase64(base64).value_or("");
  ByteReader in(bytes);
  auto out = beginState(kind);
  return attempt([&] { convertSketch(in, out); }).ok() ? std::optional(out.take()) : std::nullopt;
}

}  // namespace

std::optional<std::string> importThetaSketch(std::string_view base64) {
  return importSketch(base64, StateKind::Theta, convertTheta);
}

std::optional<std::string> importQuantileSketch(std::string_view base64) {
  return importSketch(base64, StateKind::Quantiles, convertQuantiles);
}

}  // namespace henge
