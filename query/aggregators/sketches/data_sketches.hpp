// Converts between states and the sketches of Apache DataSketches, which Druid takes and gives in Base64.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace henge {

/// Null unless it is an HLL sketch, of any mode and width.
std::optional<std::string> importHllSketch(std::string_view base64);

/// Null unless it is a compact or updatable sketch of serial version 3, made with the default seed.
std::optional<std::string> importThetaSketch(std::string_view base64);

/// Null unless it is a classic DoublesSketch of serial version 3.
std::optional<std::string> importQuantileSketch(std::string_view base64);

/// In Base64. A state of any kind but those three is given as it is. Throws Corrupt.
std::string exportState(std::string_view state);

}  // namespace henge
