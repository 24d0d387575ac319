// Druid's flattenSpec, which makes fields of the values that nest within an event.
#pragma once

#include <set>

#include "base/json_reader.hpp"
#include "ingest/format/flatten/json_path.hpp"

namespace henge {

struct FlattenSpec {
  std::vector<std::pair<std::string, JsonPath>> fields{};
  /// Those of `fields`, which hide the event's own.
  std::set<std::string, std::less<>> names{};
  /// Whether the event's own fields may become dimensions that the schema does not name.
  bool discoversFields = true;
  bool lowersNames = false;
};

/// Null stands for a spec that changes nothing.
using FlattenSpecPtr = std::shared_ptr<const FlattenSpec>;

FlattenSpecPtr readFlattenSpec(const JsonField& field);

}  // namespace henge
