#include "apps/henge/load/specs.hpp"

#include <fmt/format.h>

#include "apps/henge/load/flag_checks.hpp"
#include "apps/henge/load/flag_terms.hpp"
#include "apps/henge/load/format_choice.hpp"
#include "apps/henge/load/number_marks.hpp"
#include "apps/henge/load/time_choice.hpp"
#include "base/iso_time.hpp"
#include "base/json_time.hpp"
#include "ingest/sample/schema_guess.hpp"
#include "ingest/source/upload.hpp"
#include "ingest/task/task.hpp"

namespace henge::loading {
namespace {

/// With fewer, even a day of them is no more than one segment.
constexpr std::size_t kRowsOfFullSegment = 5'000'000;

struct SpecChoices {
  FormatGuess format;
  std::optional<TimeChoice> time{};
  std::vector<ColumnChoice> columns{};
  std::string granularity{};
  std::optional<Interval> replaced{};
};

bool isWholeChunks(const Interval& interval, const std::string& granularity) {
  const TimeBuckets buckets(granularityNamed(granularity));
  return buckets.bucketOf(interval.start).start == interval.start &&
         buckets.bucketOf(interval.end).start == interval.end;
}

/// The server widens an interval to whole time chunks, which would replace more than was asked.
std::string granularityWithin(const Interval& replaced, const std::string& wanted,
                              const LoadOptions& options) {
  const std::array<std::string, 5> finer{"year", "month", "day", "hour", "fifteen_minute"};
  const auto* first = options.segmentGranularity.empty() ? std::ranges::find(finer, wanted) : finer.end();
  const auto* found =
      std::find_if(first, finer.end(), [&](const auto& name) { return isWholeChunks(replaced, name); });
  if (found == finer.end() && !isWholeChunks(replaced, wanted)) {
    fail(ErrorKind::InvalidInput,
         "--replace-interval does not begin and end with a time chunk of one {}; change it or "
         "--segment-granularity",
         wanted);
  }
  return found == finer.end() ? wanted : *found;
}

void chooseChunks(SpecChoices& choices, std::size_t rows, const LoadOptions& options) {
  const auto covered = choices.time ? choices.time->covered : Interval{Timestamp(), Timestamp() + 1ms};
  const auto replaced = options.replacedInterval.empty() ? covered : parseInterval(options.replacedInterval);
  choices.granularity =
      options.segmentGranularity.empty()
          ? chooseSegmentGranularity(replaced.end - replaced.start, rows, rows > kRowsOfFullSegment)
          : lowerCase(options.segmentGranularity);
  if (options.replacedInterval.empty()) {
    return;
  }
  if (replaced.intersection(covered) != covered) {
    fail(ErrorKind::InvalidInput,
         "The rows run from {} to {}, which is not within --replace-interval {}; an interval lacks its end",
         formatTime(covered.start), formatTime(covered.end - 1ms), formatInterval(replaced));
  }
  choices.granularity = granularityWithin(replaced, choices.granularity, options);
  choices.replaced = replaced;
}

void writeTimestampSpec(JsonWriter& out, const std::optional<TimeChoice>& time, const LoadOptions& options) {
  out.key("timestampSpec").beginObject();
  if (time) {
    out.key("column").text(time->spec.field).key("format").text(time->spec.formatName);
  } else {
    out.key("column").text(kNoTimeColumn).key("missingValue").text("1970-01-01T00:00:00Z");
  }
  if (!options.timeZone.empty()) {
    out.key("timeZone").text(options.timeZone);
  }
  out.endObject();
}

void writeDimensionsSpec(JsonWriter& out, const std::vector<ColumnChoice>& columns,
                         const LoadOptions& options) {
  out.key("dimensionsSpec").beginObject().key("dimensions").beginArray();
  for (const auto& column : columns) {
    out.beginObject().key("type").text(lowerCase(typeName(column.type))).key("name").text(column.name);
    if (column.hasLists && column.type == ValueType::String) {
      out.key("multiValueHandling").text("array");
    }
    out.endObject();
  }
  out.endArray();
  // With no dimension listed, all fields would be discovered.
  if (columns.empty()) {
    out.key("dimensionExclusions").texts(options.excluded);
  }
  out.endObject();
}

std::string specOf(const SpecChoices& choices, const LoadOptions& options) {
  JsonWriter out;
  out.beginObject().key("type").text("index_parallel").key("spec").beginObject();
  out.key("dataSchema").beginObject().key("dataSource").text(options.datasource);
  writeTimestampSpec(out, choices.time, options);
  writeDimensionsSpec(out, choices.columns, options);
  out.key("granularitySpec").beginObject().key("segmentGranularity").text(choices.granularity);
  if (choices.replaced) {
    out.key("intervals").beginArray().text(formatInterval(*choices.replaced)).endArray();
  }
  out.key("queryGranularity").text("none").key("rollup").flag(false).endObject().endObject();
  out.key("ioConfig")
      .beginObject()
      .key("type")
      .text("index_parallel")
      .key("inputFormat")
      .token(choices.format.json());
  out.key(options.replaces ? "dropAll" : (choices.replaced ? "dropExisting" : "appendToExisting"))
      .flag(true)
      .endObject();
  if (options.maxBadRows) {
    out.key("tuningConfig").beginObject().key("type").text("index_parallel");
    out.key("maxParseExceptions").integer(*options.maxBadRows).endObject();
  }
  return out.endObject().endObject().take();
}

void sayChoices(const SpecChoices& choices, const LoadOptions& options, Notes& notes) {
  notes.say("Format:   " + describeFormat(choices.format));
  notes.say("Time:     " + describeTime(choices.time, options));
  std::string_view heading = "Columns:";
  for (const auto type : {ValueType::Long, ValueType::Float, ValueType::Double, ValueType::String}) {
    std::vector<std::string_view> names;
    for (const auto& column : choices.columns) {
      if (column.type == type) {
        names.push_back(column.name);
      }
    }
    if (!names.empty()) {
      notes.say(fmt::format("{:<9} {} {}", std::exchange(heading, ""), lowerCase(typeName(type)),
                            listOfNames(names)));
    }
  }
  notes.say("Segments: by " + choices.granularity);
}

std::string effectOf(const SpecChoices& choices, const LoadOptions& options) {
  if (choices.replaced) {
    return fmt::format("replaces the rows of [{}] from {} up to {}", options.datasource,
                       formatTime(choices.replaced->start), formatTime(choices.replaced->end));
  }
  return fmt::format("{} [{}]", options.replaces ? "replaces all rows of" : "appends to", options.datasource);
}

}  // namespace

LoadSpec makeSpec(LocalFiles& files, const StoredColumns& stored, const LoadOptions& options, Notes& notes) {
  Ambiguities doubts;
  SpecChoices choices{chooseFormat(files, options, doubts)};
  auto survey = surveyFiles(files, choices.format, options);
  if (settleDecimalSeparator(choices.format, survey, options, doubts)) {
    survey = surveyFiles(files, choices.format, options);
  }
  choices.time = chooseTime(survey, choices.format, options, doubts);
  choices.columns = chooseColumns(survey, choices.format, stored, options, doubts);
  chooseChunks(choices, survey.profile.events, options);
  LoadSpec spec{specOf(choices, options), options.datasource, effectOf(choices, options)};
  describeTask(specWithUploads(spec.json, {}), UINT64_MAX);
  notes.say(fmt::format("Read:     {} in {}", readableCount(survey.profile.events, "row"),
                        readableCount(survey.files, "file")));
  sayChoices(choices, options, notes);
  for (const auto& doubt : doubts) {
    notes.say("Check:    " + describeDoubt(doubt));
  }
  return spec;
}

}  // namespace henge::loading
