// What the values of one field have been, from which its type is chosen. Not thread-safe.
#pragma once

#include <map>

#include "base/value.hpp"
#include "ingest/format/event_sink.hpp"

namespace henge {

struct FieldProfile {
  std::string name;
  // Counts of values.
  std::uint64_t wholes = 0;
  std::uint64_t fractions = 0;
  std::uint64_t texts = 0;
  /// Texts such as 1,5 or $3, and fractions such as 1.250, whose point may part thousands.
  std::uint64_t spelledNumbers = 0;
  std::uint64_t likeThousands = 0;
  /// Texts such as 1,234 or 1,234.5, and texts such as 1,5 or 1.234,5. Some may be both.
  std::uint64_t groupedNumbers = 0;
  std::uint64_t commaNumbers = 0;
  /// JSON texts such as "12".
  std::uint64_t quotedNumbers = 0;
  /// JSON texts such as "NaN", which is how a double that is no number is written.
  std::uint64_t nonNumbers = 0;
  /// A grouped or quoted number has a point.
  bool hasFractionInText = false;
  /// A grouped number has a second comma.
  bool hasSecondGroup = false;
  /// Fractions such as 2.0, which are none.
  std::uint64_t wholesWithPoint = 0;
  /// A whole number that a double would round.
  bool hasWideWhole = false;
  bool hasLists = false;
  bool isNested = false;
  /// Some text is \N, the null of database dumps.
  bool hasEscapedNull = false;
  // Examples, each empty if there is none.
  std::string firstText{};
  std::string firstLikeThousands{};
  /// A number whose thousands are parted, by commas or, beside decimal commas, by points.
  std::string firstGrouped{};
  /// A fraction with digits that a double would lose.
  std::string firstRounded{};
  /// The different values with the lowest hashes, which come from all over the sample, and how often each
  /// came.
  std::map<std::uint32_t, std::pair<std::string, std::uint64_t>> values{};

  /// Past the sample it keeps values only while it has few, and stops counting once the type is settled.
  void add(const Scalar& item, bool isPastSample);

  /// The narrowest that loses nothing.
  [[nodiscard]] ValueType type() const;
};

}  // namespace henge
