// Reads every row of a load's files before any is sent, so that the spec fits all of them and not only a
// sample. Its memory does not grow with the rows.
#pragma once

#include "apps/henge/load/local_files.hpp"
#include "apps/henge/load/time_tally.hpp"
#include "ingest/sample/format_guess.hpp"

namespace henge::loading {

struct SurveyedFile {
  std::string name;
  std::uint64_t rows = 0;
  std::uint64_t rowsWithTime = 0;
  /// Why its first row that could not be read at all was.
  std::string firstRejection{};
  /// Its first value of the time column that is no time, with its place.
  std::string firstBadTime{};
};

struct Survey {
  Profile profile;
  /// Empty if no column seems to have the time.
  std::string timeColumn;
  std::unique_ptr<TimeTally> times;
  /// The first file that has rows but none that could be loaded.
  std::optional<SurveyedFile> uselessFile;
  std::size_t files = 0;

  /// Null if there is none.
  [[nodiscard]] const FieldProfile* field(std::string_view name) const;
  /// Throws InvalidInput, with the nearest name, if there is none.
  [[nodiscard]] const FieldProfile& fieldFor(std::string_view flag, const std::string& name) const;
};

/// Gives the format a path to each nested value. Throws InvalidInput if there is no row. Blocks.
Survey surveyFiles(LocalFiles& files, FormatGuess& format, const LoadOptions& options);

/// As user.id is within user.
bool isOrIsWithin(std::string_view name, std::string_view outer);
bool isExcluded(std::string_view name, const Profile& profile, const LoadOptions& options);

}  // namespace henge::loading
