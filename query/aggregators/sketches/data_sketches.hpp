// Reads sketches that Apache DataSketches serialised, in Base64, as states of the same kind here.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace henge {

/// Null unless it is a compact or updatable sketch of serial version 3, made with the default seed.
std::optional<std::string> importThetaSketch(std::string_view base64);

/// Null unless it is a classic DoublesSketch of serial version 3.
std::optional<std::string> importQuantileSketch(std::string_view base64);

}  // namespace henge
