// Gives a sink the fields that a flattenSpec makes of an event. Not thread-safe.
#pragma once

#include "ingest/format/flatten/flatten_spec.hpp"
#include "ingest/format/flatten/path_search.hpp"

namespace henge {

class Flattener {
 public:
  explicit Flattener(FlattenSpecPtr spec) : spec_(std::move(spec)) {}

  /// Fills the sink's current event. False if the paths find more than kMaxEventValues.
  [[nodiscard]] bool write(const JsonNode& event, EventSink& sink);

 private:
  FlattenSpecPtr spec_;
  PathSearch search_;
};

}  // namespace henge
