// The bytes of Apache DataSketches' sketches. Each reader throws Corrupt, and each writer takes a settled
// sketch.
#pragma once

#include "query/aggregators/sketches/hyper_log_log.hpp"
#include "query/aggregators/sketches/quantile_sketch.hpp"
#include "query/aggregators/sketches/theta_sketch.hpp"

namespace henge {

inline constexpr std::uint8_t kReadOnlyFlag = 2;
inline constexpr std::uint8_t kEmptyFlag = 4;
inline constexpr std::uint8_t kCompactFlag = 8;

HyperLogLog readHllLayout(ByteReader& in);
ThetaSketch readThetaLayout(ByteReader& in);
QuantileSketch readQuantilesLayout(ByteReader& in);

std::string layoutOf(HyperLogLog sketch);
std::string layoutOf(const ThetaSketch& sketch);
std::string layoutOf(const QuantileSketch& sketch);

}  // namespace henge
