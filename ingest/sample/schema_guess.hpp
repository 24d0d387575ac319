// Chooses a dataSchema for profiled events: their time, their dimensions and a size of time chunk.
#pragma once

#include "base/time.hpp"
#include "ingest/sample/ambiguity.hpp"
#include "ingest/sample/profile.hpp"

namespace henge {

struct SampleTraits {
  /// The profile is of all the input.
  bool isWhole = false;
  /// As in files with semicolons, which come from places that write 1.250 for 1250.
  bool mayPartThousandsByPoints = false;
};

/// The name by which Druid's console says that no column has the time.
inline constexpr std::string_view kNoTimeColumn = "!!!_no_such_column_!!!";

/// Such as "timestamp" or "Date".
bool isUsualTimeName(std::string_view name);

/// The fields that hold mostly times, in whatever formats, the likeliest first.
std::vector<const FieldProfile*> findTimeFields(const Profile& profile);

/// For events whose times are `span` apart. Their rate counts only if they may fill a segment.
std::string_view chooseSegmentGranularity(Millis span, std::size_t events, bool mayFillSegment);

/// False for an object that only holds other fields, and for what follows a delimiter at the end of each
/// line.
bool isColumn(const FieldProfile& field);

/// Such as "[a, b]", and cut short if they are many.
std::string listOfNames(std::vector<std::string_view> names);

/// Gives JSON.
std::string guessDataSchema(const std::string& datasource, const Profile& profile, SampleTraits traits,
                            Ambiguities& ambiguities);

}  // namespace henge
