// What a format hands its events to, a field at a time, so that no tree or map is built for an event.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace henge {

/// This many bytes past the end of any text given to a parser must be readable.
inline constexpr std::size_t kInputPadding = 64;

/// A value as the input spells it. The text lives until the event ends.
struct Scalar {
  enum class Kind : std::uint8_t {
    Null,
    Text,
    Number,
    Boolean,
    Cell,       ///< Text of a format that has no types, such as CSV, so that it may well mean a number.
    CommaCell,  ///< A cell like a number, where numbers are written as 1.234,5. See withDecimalPoint().
    State,      ///< An aggregator's state, as a segment stores it.
  };

  Kind kind = Kind::Null;
  std::string_view text{};
};

struct EventField {
  /// Its values in the current event: several for a list.
  std::vector<Scalar> values{};
  /// It holds an object, or a list of lists or objects, and so has no values.
  bool isNested = false;
  /// It was written as a list, of however many values. A sink that reads this clears it.
  bool isList = false;
};

/// Where an event came from, for the report if it is bad.
struct EventPlace {
  /// Such as "events.json, line" or "partition 3, offset". Lives until the sink finishes.
  std::string_view source;
  std::int64_t number = 0;
};

/// Not thread-safe.
class EventSink {
 public:
  virtual ~EventSink() = default;

  /// The field to fill for the current event, emptied. Null if nothing reads it.
  virtual EventField* field(std::string_view name) = 0;
  /// As field(), for one that must not be discovered as a dimension: null unless the schema names it.
  virtual EventField* namedField(std::string_view name) { return field(name); }

  /// The current event is kept, but counts as one with an error.
  virtual void doubtEvent(std::string_view /*problem*/) {}

  virtual void endEvent(const EventPlace& place, std::string_view input) = 0;
  /// Counts the event as bad, and forgets its fields.
  virtual void rejectEvent(const EventPlace& place, std::string_view input, std::string problem) = 0;
  virtual void forgetEvent() = 0;
};

}  // namespace henge
