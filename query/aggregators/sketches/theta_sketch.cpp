#include "query/aggregators/sketches/theta_sketch.hpp"

#include <cmath>

#include <fmt/core.h>

#include "base/json_writer.hpp"
#include "query/aggregators/sketches/murmur_hash.hpp"
#include "query/aggregators/state.hpp"

namespace henge {

std::uint64_t ThetaSketch::hashOf(std::string_view bytes) {
  return murmurHashOf(bytes)[0] >> 1U;
}

void ThetaSketch::merge(ByteReader& in) {
  const auto lowered = in.varint();
  checkState(lowered < kMaxTheta);
  const auto theta = kMaxTheta - lowered;
  lowerTheta(theta);
  while (in.remaining() > 0) {
    const auto hash = in.fixed<std::uint64_t>();
    checkState(hash < theta);
    add(static_cast<Item>(hash));
  }
}

void ThetaSketch::lowerTheta(std::uint64_t theta) {
  theta_ = std::min(theta_, theta);
}

void ThetaSketch::settle() {
  hashes_.settle();
  const auto& hashes = hashes_.items();
  if (hashes.size() > size_) {
    lowerTheta(hashes[size_]);
  }
  hashes_.eraseIf([&](std::uint64_t hash) { return hash >= theta_; });
}

void ThetaSketch::write(ByteWriter& out) const {
  out.varint(kMaxTheta - theta_);
  out.raw(asBytes(std::span(hashes_.items())));
}

bool ThetaSketch::holds(std::uint64_t hash) const {
  return std::ranges::binary_search(hashes_.items(), hash);
}

void ThetaSketch::intersect(const ThetaSketch& other) {
  // What is known to be empty stays so, however little the other one sampled.
  theta_ = isEmpty() || other.isEmpty() ? kMaxTheta : std::min(theta_, other.theta_);
  hashes_.eraseIf([&](std::uint64_t hash) { return !other.holds(hash); });
}

void ThetaSketch::subtract(const ThetaSketch& other) {
  theta_ = isEmpty() ? kMaxTheta : std::min(theta_, other.theta_);
  hashes_.eraseIf([&](std::uint64_t hash) { return hash >= theta_ || other.holds(hash); });
}

double ThetaSketch::sampledShare() const {
  return static_cast<double>(theta_) / static_cast<double>(kMaxTheta);
}

double ThetaSketch::estimate() const {
  return static_cast<double>(hashes_.items().size()) / sampledShare();
}

/// The count from which so many would be sampled at that distance from the binomial's mean, with a continuity
/// correction.
double ThetaSketch::bound(std::int64_t deviations) const {
  const auto kept = static_cast<double>(hashes_.items().size());
  if (theta_ == kMaxTheta) {
    return kept;
  }
  const auto share = sampledShare();
  const double side = deviations < 0 ? -0.5 : 0.5;
  const auto centre = std::max(0.0, kept + side) / share;
  const auto spread = static_cast<double>(deviations) * std::sqrt((1 - share) / share);
  const auto count = centre + (spread * (spread + std::sqrt((spread * spread) + (4 * centre))) / 2) + side;
  return std::max(kept, count);
}

std::string ThetaSketch::boundsAsJson(std::int64_t deviations) const {
  JsonWriter out;
  out.beginObject().key("estimate").floating(estimate());
  out.key("highBound").floating(bound(deviations)).key("lowBound").floating(bound(-deviations));
  return out.key("numStdDev").integer(deviations).endObject().take();
}

std::string ThetaSketch::describe() const {
  return fmt::format(
      "Theta sketch: estimate {}, from {} to {} at two standard deviations; {} hashes, theta {}",
      formatFloating(estimate()), formatFloating(bound(-2)), formatFloating(bound(2)), hashes_.items().size(),
      formatFloating(sampledShare()));
}

}  // namespace henge
