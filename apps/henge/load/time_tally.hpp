// Finds the format of a time column from all of its values, so that a late date can settle or contradict the
// order of day and month. Not thread-safe.
#pragma once

#include <map>

#include "apps/henge/load/options.hpp"
#include "ingest/sample/profile.hpp"
#include "ingest/spec/data_schema.hpp"

namespace henge::loading {

struct TimeChoice {
  TimestampSpec spec;
  /// From the first time to the last, which it includes.
  Interval covered{kEternity.end, kEternity.start};
  /// One of the values. Empty if the format reads none.
  std::string example{};
  /// The rows that it reads.
  std::uint64_t rows = 0;
};

class TimeTally {
 public:
  /// Begins with the formats that fit the sample, which may be null. The options must outlive this.
  TimeTally(const FieldProfile* sample, const LoadOptions& options);

  /// Says whether it is a time.
  bool add(const Scalar& value, const EventPlace& place);

  /// Some value must have been a time. Throws InvalidInput, naming the flag, if the values can be read in
  /// more than one way or are written in more than one.
  [[nodiscard]] TimeChoice choose() const;

 private:
  /// A bit for each of formats_.
  using FormatSet = std::uint32_t;

  struct Example {
    std::string value;
    /// With its file and line.
    std::string shown;
  };

  void addFormats(std::span<const std::string_view> samples);
  FormatSet read(const Scalar& value);
  /// A value that one format reads and the other does not. Null if there is none.
  [[nodiscard]] const Example* readOnlyBy(std::size_t one, std::size_t other) const;
  [[nodiscard]] std::size_t likeliest() const;
  void refuseOtherWriting(std::size_t best) const;
  void refuseOtherReading(std::size_t best) const;

  const LoadOptions& options_;
  TimeZone zone_;
  std::vector<TimeChoice> formats_;
  /// The current value, as each format reads it.
  std::vector<std::optional<Timestamp>> times_;
  /// The first value that just these formats read.
  std::map<FormatSet, Example> examples_;
  /// The first value that two formats read as different times.
  std::map<std::pair<std::size_t, std::size_t>, Example> disputes_;
  std::size_t guesses_ = 0;
};

}  // namespace henge::loading
