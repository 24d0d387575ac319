// Turns Avro's binary encoding into JSON. libavro's own decoder is not used: it allocates whatever length a
// damaged file claims, and recurses without limit.
#pragma once

#include "base/bytes.hpp"
#include "ingest/format/avro/plan.hpp"

namespace henge::avro {

constexpr std::int64_t fromZigZag(std::uint64_t coded) {
  return static_cast<std::int64_t>((coded >> 1) ^ (0 - (coded & 1)));
}

/// Reads one record. Throws Corrupt if the bytes are not of the writer's schema, and InvalidInput if the
/// reader's has no place for them or they pass a limit.
std::string readDatum(const Plan& plan, ByteReader& bytes);

}  // namespace henge::avro
