// Avro's logical types, which give a meaning to whole numbers and bytes.
#pragma once

#include <optional>

#include "base/json_reader.hpp"

namespace henge::avro {

struct LogicalType {
  enum class Meaning : std::uint8_t { None, Decimal, Date, TimeOfDay, Instant, LocalTime };

  Meaning meaning = Meaning::None;
  /// The digits after the point: of a decimal, or of a time's seconds.
  int scale = 0;
};

/// As Avro prescribes, one that is unknown means nothing.
LogicalType readLogicalType(const JsonField& type);

/// A JSON number. `bytes` are two's complement, the high byte first. Throws InvalidInput if there are too
/// many.
std::string textOfDecimal(std::string_view bytes, int scale);

/// In ISO 8601. Null if the type is no time, or the value lies beyond any calendar.
std::optional<std::string> textOfTime(std::int64_t value, const LogicalType& type);

}  // namespace henge::avro
