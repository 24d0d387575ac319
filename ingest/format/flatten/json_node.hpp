// An event's JSON as one array, in which each value is followed by all that it holds. The array is reused, so
// an event costs no allocation.
#pragma once

#include "ingest/format/event_sink.hpp"

namespace henge {

struct JsonNode {
  enum class Shape : std::uint8_t { Scalar, List, Object };

  Shape shape = Shape::Scalar;
  /// Null for a list or an object.
  Scalar value{};
  /// Its key, if it is in an object.
  std::string_view name{};
  /// How many items or members it has.
  std::uint32_t size = 0;
  /// How many nodes it takes, with its own.
  std::uint32_t span = 1;

  template <class Visit>
  void forEachChild(Visit visit) const {
    for (const auto* child = this + 1; child != this + span; child += child->span) {
      visit(*child);
    }
  }
};

}  // namespace henge
