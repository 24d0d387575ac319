// The ways in which a container file's blocks are compressed. libavro offers its own only to its file reader,
// which takes one thread and knows neither zstandard, bzip2 nor xz.
#pragma once

#include "base/bytes.hpp"
#include "base/memory_budget.hpp"

namespace henge::avro {

inline constexpr std::size_t kMaxBlockBytes = 256 * kMiB;

/// Sizes `memory` to what it gives. Throws Corrupt, or InvalidInput past kMaxBlockBytes.
using Codec = Buffer<char> (*)(std::string_view stored, Reservation& memory);

/// Null for blocks that are not compressed. Throws InvalidInput if the name is unknown.
Codec codecNamed(std::string_view name);

}  // namespace henge::avro
