// What the fields of many events hold, kept in little memory. Not thread-safe.
#pragma once

#include <map>
#include <set>

#include "base/json_reader.hpp"
#include "ingest/sample/recorded_event.hpp"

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

class Profile {
 public:
  static constexpr std::size_t kMaxEvents = 20'000;
  static constexpr std::size_t kMaxPaths = 200;

  /// Says whether there is room for more. Throws InvalidInput if there are more fields than a datasource may
  /// have.
  bool add(const RecordedEvent& event);

  // The parts of add(), for a reader of all the input, which cannot afford to record each event.
  /// Adds it if it is new.
  std::size_t placeOf(std::string_view name);
  void addNested(std::string_view input);

  /// In the order in which they first came.
  std::vector<FieldProfile> fields;
  std::size_t events = 0;
  /// Why the first event that the format rejected was.
  std::string firstRejection;
  /// By name, the JSONPath of each value within an object. Where its name is taken, the path is the name.
  std::map<std::string, std::string> paths;
  /// The names of what no path gives a plain value of, or that came after kMaxPaths.
  std::set<std::string> unflattened;

 private:
  void addPaths(const JsonField& value, const std::string& name, const std::string& path);

  std::map<std::string, std::size_t, std::less<>> places_;
  std::size_t bytes_ = 0;
};

}  // namespace henge
