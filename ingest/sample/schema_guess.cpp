#include "ingest/sample/schema_guess.hpp"

#include <fmt/format.h>

#include "base/json_writer.hpp"
#include "base/text.hpp"
#include "ingest/parse/time_guess.hpp"
#include "ingest/parse/timestamp.hpp"
#include "ingest/parse/timestamp_spec.hpp"
#include "segment/table.hpp"

namespace henge {
namespace {

/// A field may still be the time if one value in so many is none, or just one, as in a row of totals.
constexpr std::size_t kValuesPerStrayTime = 4;
/// A day of them would be several full segments.
constexpr double kBusyRowsPerHour = 1e6;
constexpr std::size_t kMaxListedNames = 20;

struct TimeCandidate {
  const FieldProfile* field;
  /// Those that read all of the values.
  std::vector<std::string> formats;
  /// Those of the field's values that are times.
  std::vector<std::string_view> values;

  /// Higher is likelier. Any large number reads as a time, so one needs a telling name to rank with text.
  [[nodiscard]] std::pair<int, std::uint64_t> rank() const {
    const auto name = lowerCase(field->name);
    const bool isTelling = name.find("time") != std::string::npos || name.find("date") != std::string::npos ||
                           name.ends_with("_at") || name.ends_with("_ts");
    const int byName =
        name == kTimeColumn ? 6 : (isUsualTimeName(name) ? 4 : 2 * static_cast<int>(isTelling));
    return {byName + (parseDouble(values[0]) ? 0 : 1), field->wholes + field->fractions + field->texts};
  }
};

Timestamp timeOf(std::string_view value, const TimestampSpec& spec) {
  return readEventTime({Scalar::Kind::Text, value}, spec).value();
}

std::optional<TimeCandidate> asTime(const FieldProfile& field) {
  TimeCandidate candidate{&field, {}, {}};
  std::uint64_t all = 0;
  for (const auto& [hash, kept] : field.values) {
    all += kept.second;
  }
  std::uint64_t strays = 0;
  for (const auto& [hash, kept] : field.values) {
    if (const std::string_view value = kept.first; !guessTimeFormats({&value, 1}).empty()) {
      candidate.values.push_back(value);
    } else if (strays += kept.second; strays * kValuesPerStrayTime > all && (strays > 1 || all < 3)) {
      return std::nullopt;
    }
  }
  candidate.formats = guessTimeFormats(candidate.values);
  return field.hasLists || candidate.values.empty() ? std::nullopt : std::optional(std::move(candidate));
}

std::vector<TimeCandidate> rankTimes(const Profile& profile) {
  std::vector<TimeCandidate> candidates;
  for (const auto& field : profile.fields) {
    if (auto candidate = asTime(field)) {
      candidates.push_back(std::move(*candidate));
    }
  }
  std::ranges::stable_sort(candidates, std::greater(), &TimeCandidate::rank);
  return candidates;
}

void noteTimeDoubts(const TimeCandidate& time, Ambiguities& ambiguities) {
  const auto example = time.values[0];
  if (time.formats.size() > 1) {
    ambiguities.push_back({"timestampSpec.format",
                           fmt::format("Times such as [{}] fit more than one format", example),
                           {time.formats.begin() + 1, time.formats.end()}});
  }
  const auto inUtc = timestampSpecOf(time.formats[0]);
  auto elsewhere = inUtc;
  elsewhere.zone = TimeZone(1h);
  if (timeOf(example, inUtc) != timeOf(example, elsewhere)) {
    ambiguities.push_back({"timestampSpec.timeZone",
                           fmt::format("Times such as [{}] name no zone, and are read as UTC", example)});
  }
}

std::optional<TimeCandidate> chooseTime(const Profile& profile, Ambiguities& ambiguities) {
  auto candidates = rankTimes(profile);
  std::erase_if(candidates, [](const TimeCandidate& candidate) { return candidate.formats.empty(); });
  if (candidates.empty()) {
    ambiguities.push_back(
        {"timestampSpec.column",
         "No field holds times in one format that is known, so every row gets the time 1970-01-01"});
    return std::nullopt;
  }
  const auto& best = candidates[0];
  Ambiguity choice{"timestampSpec.column", "Other fields hold times too"};
  for (const auto& other : std::span(candidates).subspan(1)) {
    choice.alternatives.push_back(other.field->name);
  }
  if (best.rank().first == 0) {
    choice.message =
        fmt::format("The numbers in [{}] are taken for times by their size alone", best.field->name);
  }
  if (best.rank().first == 0 || !choice.alternatives.empty()) {
    ambiguities.push_back(std::move(choice));
  }
  noteTimeDoubts(best, ambiguities);
  return best;
}

std::string_view chooseGranularity(const TimeCandidate& time, std::size_t events, bool isWhole) {
  const auto spec = timestampSpecOf(time.formats[0]);
  std::vector<Timestamp> times;
  std::ranges::transform(time.values, std::back_inserter(times),
                         [&](auto value) { return timeOf(value, spec); });
  const auto [first, last] = std::ranges::minmax(times);
  return chooseSegmentGranularity(last - first, events, !isWhole);
}

void noteTypeDoubts(const FieldProfile& field, SampleTraits traits, Ambiguities& ambiguities) {
  const auto note = [&](std::string message, std::vector<std::string> alternatives) {
    ambiguities.push_back({"dimensionsSpec.dimensions", std::move(message), std::move(alternatives)});
  };
  if (field.spelledNumbers > 0 && field.spelledNumbers == field.texts) {
    note(fmt::format("[{}] is kept as text: values such as [{}] need a transform to become numbers",
                     field.name, field.firstText),
         {});
  } else if (field.texts > field.nonNumbers && field.texts <= field.wholes + field.fractions) {
    note(fmt::format("[{}] holds mostly numbers, but is kept as text because of values such as [{}]",
                     field.name, field.firstText),
         {field.fractions > 0 ? "double" : "long"});
  } else if (traits.mayPartThousandsByPoints && field.type() == ValueType::Double &&
             field.likeThousands == field.fractions) {
    note(fmt::format("The points in [{}] are read as decimal points, but may part thousands", field.name),
         {"string"});
  }
}

void writeDimensions(JsonWriter& out, const Profile& profile, const FieldProfile* time, SampleTraits traits,
                     Ambiguities& ambiguities) {
  std::vector<std::string_view> wholes;
  std::vector<std::string_view> omitted(profile.unflattened.begin(), profile.unflattened.end());
  out.key("dimensionsSpec").beginObject().key("dimensions").beginArray();
  for (const auto& field : profile.fields) {
    if (&field == time || !isColumn(field)) {
      continue;
    }
    if (field.name.empty() || field.name == kTimeColumn) {
      omitted.push_back(field.name);
      continue;
    }
    out.beginObject()
        .key("type")
        .text(lowerCase(typeName(field.type())))
        .key("name")
        .text(field.name)
        .endObject();
    noteTypeDoubts(field, traits, ambiguities);
    if (field.type() == ValueType::Long) {
      wholes.push_back(field.name);
    }
  }
  out.endArray().endObject();
  if (!omitted.empty()) {
    ambiguities.push_back({"dimensionsSpec.dimensions",
                           fmt::format("These are left out, as they need a flattenSpec or a transform: {}",
                                       listOfNames(omitted))});
  }
  if (!traits.isWhole) {
    const auto lost = wholes.empty() ? "" : ", and any fraction in " + listOfNames(wholes);
    ambiguities.push_back(
        {"dimensionsSpec.dimensions",
         fmt::format("Only {} {} read. Fields that first come later will be lost{}",
                     counted(profile.events, "row"), profile.events == 1 ? "was" : "were", lost)});
  }
}

}  // namespace

bool isUsualTimeName(std::string_view name) {
  static const std::set<std::string_view> kUsual{"timestamp", "@timestamp", "time", "ts", "datetime", "date"};
  return kUsual.contains(lowerCase(name));
}

std::vector<const FieldProfile*> findTimeFields(const Profile& profile) {
  std::vector<const FieldProfile*> fields;
  std::ranges::transform(rankTimes(profile), std::back_inserter(fields), &TimeCandidate::field);
  return fields;
}

std::string_view chooseSegmentGranularity(Millis span, std::size_t events, bool mayFillSegment) {
  if (span > 31 * 24h) {
    return span > 3 * 366 * 24h ? "year" : "month";
  }
  const auto hours = std::chrono::duration<double, std::ratio<3600>>(span).count();
  // Rows that all have one time tell nothing of their rate.
  return mayFillSegment && span > 0ms && static_cast<double>(events) >= kBusyRowsPerHour * hours ? "hour"
                                                                                                 : "day";
}

bool isColumn(const FieldProfile& field) {
  const bool isUnnamed = field.name.starts_with("column_") && parseLong(field.name.substr(7));
  return !field.values.empty() || !(field.isNested || isUnnamed);
}

std::string listOfNames(std::vector<std::string_view> names) {
  const bool isCut = names.size() > kMaxListedNames;
  names.resize(std::min(names.size(), kMaxListedNames));
  return fmt::format("[{}{}]", fmt::join(names, ", "), isCut ? ", ..." : "");
}

std::string guessDataSchema(const std::string& datasource, const Profile& profile, SampleTraits traits,
                            Ambiguities& ambiguities) {
  const auto time = chooseTime(profile, ambiguities);
  JsonWriter out;
  out.beginObject().key("dataSource").text(datasource).key("timestampSpec").beginObject();
  if (time) {
    out.key("column").text(time->field->name).key("format").text(time->formats[0]);
  } else {
    out.key("column").text(kNoTimeColumn).key("missingValue").text("1970-01-01T00:00:00Z");
  }
  writeDimensions(out.endObject(), profile, time ? time->field : nullptr, traits, ambiguities);
  out.key("granularitySpec").beginObject().key("segmentGranularity");
  out.text(time ? chooseGranularity(*time, profile.events, traits.isWhole) : "all");
  return out.key("queryGranularity").text("none").key("rollup").flag(false).endObject().endObject().take();
}

}  // namespace henge
