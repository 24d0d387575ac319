#include "query/aggregators/state.hpp"

#include <array>

#include "base/error.hpp"

namespace henge {
namespace {

constexpr std::uint8_t kStateVersion = 1;

/// By StateKind.
constexpr std::array<std::string_view, 10> kStateNames{
    "",          "doubleMean",  "first, last or any",     "exactDistinct", "hyperUnique",
    "HLLSketch", "thetaSketch", "quantilesDoublesSketch", "variance",      "collect"};

}  // namespace

ByteWriter beginState(StateKind kind) {
  ByteWriter out;
  out.fixed(kind);
  out.fixed(kStateVersion);
  return out;
}

ByteReader openState(std::string_view state, StateKind kind) {
  checkState(state.size() >= 2);
  const auto found = static_cast<std::uint8_t>(state[0]);
  const auto version = static_cast<std::uint8_t>(state[1]);
  checkState(found > 0 && found < kStateNames.size());
  if (found != static_cast<std::uint8_t>(kind)) {
    fail(ErrorKind::InvalidInput, "A column of [{}] states cannot be read as [{}]", kStateNames[found],
         kStateNames[static_cast<std::uint8_t>(kind)]);
  }
  if (version != kStateVersion) {
    fail(ErrorKind::Corrupt, "A state of [{}] has version {}, and this build reads only version {}",
         kStateNames[found], version, kStateVersion);
  }
  return ByteReader(state.substr(2));
}

void checkState(bool isSound) {
  if (!isSound) {
    fail(ErrorKind::Corrupt, "An aggregator's state is damaged");
  }
}

}  // namespace henge
