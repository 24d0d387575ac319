// Makes the text of a spatial dimension, such as "52.5,13.4", from an event's fields.
#pragma once

#include "ingest/parse/event_fields.hpp"

namespace henge {

class PointFields {
 public:
  struct Point {
    /// Empty if the event has no whole point.
    std::string text{};
    /// Null unless a field holds something else than it should.
    const KnownField* badField = nullptr;
  };

  /// The dimension has coordinates. `fields` must outlive this.
  PointFields(const DimensionSpec& dimension, EventFields& fields);

  /// The field of the dimension's own name comes first, if the event has a value there.
  [[nodiscard]] Point read(const ParsedEvent& event) const;

 private:
  const KnownField* whole_;
  std::vector<const KnownField*> coordinates_;
};

}  // namespace henge
