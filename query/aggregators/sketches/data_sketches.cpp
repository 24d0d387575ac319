#include "query/aggregators/sketches/data_sketches.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "query/aggregators/sketches/layouts.hpp"
#include "query/aggregators/state.hpp"

namespace henge {
namespace {

template <class Sketch>
std::optional<std::string> importSketch(std::string_view base64, StateKind kind,
                                        Sketch (*read)(ByteReader&)) {
  const auto bytes = fromBase64(base64).value_or("");
  ByteReader in(bytes);
  std::string state;
  return attempt([&] { state = stateOf(read(in), kind); }).ok() ? std::optional(std::move(state))
                                                                : std::nullopt;
}

}  // namespace

std::optional<std::string> importHllSketch(std::string_view base64) {
  return importSketch(base64, StateKind::Hll, readHllLayout);
}

std::optional<std::string> importThetaSketch(std::string_view base64) {
  return importSketch(base64, StateKind::Theta, readThetaLayout);
}

std::optional<std::string> importQuantileSketch(std::string_view base64) {
  return importSketch(base64, StateKind::Quantiles, readQuantilesLayout);
}

std::string exportState(std::string_view state) {
  switch (const auto kind = ByteReader(state).fixed<StateKind>()) {
    case StateKind::Hll:
      return toBase64(layoutOf(sketchIn<HyperLogLog>(state, kind)));
    case StateKind::Theta:
      return toBase64(layoutOf(sketchIn<ThetaSketch>(state, kind)));
    case StateKind::Quantiles:
      return toBase64(layoutOf(sketchIn<QuantileSketch>(state, kind)));
    default:
      return toBase64(state);
  }
}

}  // namespace henge
