// What the functions of times share with each other, and with the optimizer.
#pragma once

#include "base/granularity.hpp"
#include "base/value.hpp"

namespace henge::expression {

inline std::string zoneNameIn(const Value& setting) {
  return isNull(setting) ? "UTC" : std::get<std::string>(setting);
}

inline Value millisOrNull(std::optional<Timestamp> time) {
  return time ? Value(toMillis(*time)) : Value();
}

/// The buckets that those arguments give timestamp_floor and timestamp_ceil. Throws InvalidInput.
Granularity roundingGranularity(const std::string& period, const Value& origin, const Value& zone);

}  // namespace henge::expression
