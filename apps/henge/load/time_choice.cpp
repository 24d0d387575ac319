#include "apps/henge/load/time_choice.hpp"

#include "base/iso_time.hpp"
#include "ingest/parse/timestamp.hpp"
#include "ingest/sample/schema_guess.hpp"

namespace henge::loading {
namespace {

constexpr std::string_view kOtherTime = "name another column with --time-column, or add --no-time";

/// For the ways to write a time that programs use but that no pattern reads.
void refuseUnreadTime(const FieldProfile& field) {
  const auto& text = field.firstText;
  if (text.starts_with("/Date(")) {
    fail(ErrorKind::InvalidInput,
         "Column [{}] holds times such as [{}], as .NET writes them, which are not read. Save them as ISO "
         "8601 or as the bare milliseconds, {}",
         field.name, text, kOtherTime);
  }
  const auto zone = std::min(text.find(" GMT+"), text.find(" GMT-"));
  if (zone != std::string::npos && text.find(':') < zone) {
    fail(ErrorKind::InvalidInput,
         "Column [{}] holds times such as [{}], whose zone is not read. If all rows have that zone, give it "
         "with --time-zone, and end a --time-format with '{}' in those quotes. If not, write it like +01:00",
         field.name, text, text.substr(zone + 1));
  }
}

/// As the pages of an API's answer are: each would become a row, and their events would be lost.
void refuseListsWithoutTime(const Profile& profile, const LoadOptions& options) {
  for (const auto& list : profile.unflattened) {
    if (!isExcluded(list, profile, options)) {
      fail(ErrorKind::InvalidInput,
           "The JSON objects have no time, and [{0}] in them would be left out. If it is a list of the rows, "
           "add --events-at {0}; to load the objects without it, add --no-time",
           list);
    }
  }
}

void checkLackOfTime(const Survey& survey, const FormatGuess& format, const LoadOptions& options) {
  if (!options.timeFormat.empty() || !options.dateOrder.empty() || !options.timeZone.empty()) {
    fail(ErrorKind::InvalidInput, "No column seems to hold times; name it with --time-column");
  }
  if (options.hasNoTime) {
    return;
  }
  for (const auto* late : findTimeFields(survey.profile)) {
    if (!isExcluded(late->name, survey.profile, options)) {
      fail(ErrorKind::InvalidInput,
           "Column [{}] holds times, but not in the first rows. Name it with --time-column to leave those "
           "rows out, or add --no-time",
           late->name);
    }
  }
  for (const auto& field : survey.profile.fields) {
    if (!isExcluded(field.name, survey.profile, options)) {
      refuseUnreadTime(field);
    }
  }
  if (!format.eventsAt.empty() && options.eventsAt.empty()) {
    fail(ErrorKind::InvalidInput,
         "The JSON is one object with the list [{0}], whose items have no time. Add --events-at {0} to load "
         "those, or --events-at . to load the object as one row",
         format.eventsAt);
  }
  if (format.type == "json" && options.eventsAt.empty()) {
    refuseListsWithoutTime(survey.profile, options);
  }
}

[[noreturn]] void refuseFileWithoutTimes(const SurveyedFile& file, const FieldProfile& field,
                                         const LoadOptions& options) {
  const auto& column = field.name;
  if (file.firstBadTime.empty()) {
    fail(ErrorKind::InvalidInput, "No row of [{}] has a value in the time column [{}]. Load it by itself, {}",
         file.name, column, kOtherTime);
  }
  if (!options.timeFormat.empty()) {
    fail(ErrorKind::InvalidInput, "No time in column [{}] of [{}] fits --time-format [{}]; the first is {}",
         column, file.name, options.timeFormat, file.firstBadTime);
  }
  refuseUnreadTime(field);
  fail(ErrorKind::InvalidInput,
       "Column [{}] holds values such as {}, which are no times of a known format. Give it with "
       "--time-format, {}",
       column, file.firstBadTime, kOtherTime);
}

void noteOtherTimes(const Survey& survey, const TimeChoice& time, Ambiguities& doubts) {
  std::vector<std::string_view> others;
  const auto times = findTimeFields(survey.profile);
  for (const auto& field : survey.profile.fields) {
    const bool mayHoldTimes = isUsualTimeName(field.name) || std::ranges::count(times, &field) > 0;
    if (mayHoldTimes && field.name != survey.timeColumn && field.type() == ValueType::String) {
      others.push_back(field.name);
    }
  }
  if (!others.empty()) {
    doubts.push_back({"timestampSpec.column",
                      "These are kept as text, and are no part of the time: " + listOfNames(others)});
  } else if (parseDouble(time.example) && !isUsualTimeName(survey.timeColumn)) {
    doubts.push_back(
        {"timestampSpec.column", fmt::format("The numbers in [{}] are taken for times", survey.timeColumn)});
  }
}

bool namesNoZone(const TimeChoice& time) {
  auto elsewhere = time.spec;
  elsewhere.zone = TimeZone(17min);
  const Scalar example{Scalar::Kind::Text, time.example};
  return readEventTime(example, elsewhere) != readEventTime(example, time.spec);
}

}  // namespace

std::optional<TimeChoice> chooseTime(const Survey& survey, const FormatGuess& format,
                                     const LoadOptions& options, Ambiguities& doubts) {
  if (!survey.times) {
    checkLackOfTime(survey, format, options);
    return std::nullopt;
  }
  const auto& field = survey.fieldFor("--time-column", survey.timeColumn);
  const auto& column = field.name;
  if (survey.uselessFile) {
    refuseFileWithoutTimes(*survey.uselessFile, field, options);
  }
  auto time = survey.times->choose();
  time.spec.field = column;
  if (options.timeColumn.empty()) {
    if (2 * time.rows <= survey.profile.events && options.timeFormat.empty()) {
      fail(ErrorKind::InvalidInput,
           "Only {} of {} have a time in column [{}]. Name it with --time-column to leave the rest out, {}",
           withThousands(time.rows), readableCount(survey.profile.events, "row"), column, kOtherTime);
    }
    noteOtherTimes(survey, time, doubts);
  }
  if (options.timeZone.empty() && namesNoZone(time)) {
    doubts.push_back({"timestampSpec.timeZone",
                      fmt::format("Times such as [{}] name no zone, and are read as UTC", time.example)});
  }
  return time;
}

std::string describeTime(const std::optional<TimeChoice>& time, const LoadOptions& options) {
  if (!time) {
    return fmt::format("{}, so every row gets 1970-01-01T00:00:00Z",
                       options.hasNoTime ? "none" : "no column holds times");
  }
  const auto& zone = time->spec.zone;
  return fmt::format("[{}] as {}, from {} to {}", time->spec.field, time->spec.formatName,
                     formatTime(time->covered.start, zone), formatTime(time->covered.end - 1ms, zone));
}

}  // namespace henge::loading
