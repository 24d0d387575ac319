#include "apps/henge/load/survey.hpp"

#include "apps/client/suggestion.hpp"
#include "ingest/format/text_lines.hpp"
#include "ingest/sample/sample_reading.hpp"
#include "ingest/sample/schema_guess.hpp"

namespace henge::loading {
namespace {

constexpr std::size_t kSurveyBlockBytes = 256 * kKiB;

class SurveySink final : public EventSink {
 public:
  SurveySink(Survey& survey, bool findsPaths, const LoadOptions& options)
      : survey_(survey), profile_(survey.profile), findsPaths_(findsPaths), options_(options) {}

  void readFile(const BlockReader& blocks, const std::string& name) {
    file_ = {name};
    while (const auto block = blocks()) {
      block->parse(*this);
    }
    ++survey_.files;
    const bool isUseless =
        file_.rows == 0 ? !file_.firstRejection.empty() : survey_.times && file_.rowsWithTime == 0;
    if (isUseless && !survey_.uselessFile) {
      survey_.uselessFile = file_;
    }
  }

  /// Drops the fields that only unreadable rows had.
  void finish() {
    auto place = open_.begin();
    std::vector<FieldProfile> kept;
    for (auto& field : profile_.fields) {
      if ((place++)->wasSeen) {
        kept.push_back(std::move(field));
      }
    }
    profile_.fields = std::move(kept);
  }

  EventField* field(std::string_view name) override {
    // Most events have the fields of the one before.
    const auto at = filled_++;
    if (at == places_.size()) {
      places_.push_back(profile_.placeOf(name));
    } else if (profile_.fields[places_[at]].name != name) {
      places_[at] = profile_.placeOf(name);
    }
    if (places_[at] == open_.size()) {
      open_.emplace_back().isTime = survey_.times && name == survey_.timeColumn;
    }
    auto& field = open_[places_[at]];
    field.values.clear();
    field.isNested = field.isList = false;
    return &field;
  }

  void endEvent(const EventPlace& place, std::string_view input) override {
    const bool isPastSample = ++profile_.events > Profile::kMaxEvents;
    bool isNested = false;
    for (const auto at : std::span(places_).first(std::exchange(filled_, 0))) {
      auto& given = open_[at];
      auto& field = profile_.fields[at];
      given.wasSeen = true;
      isNested = isNested || given.isNested;
      field.isNested = field.isNested || given.isNested;
      field.hasLists = field.hasLists || (given.isList && !given.isNested);
      for (const auto& value : given.values) {
        field.add(value, isPastSample);
      }
      if (given.isTime && given.values.size() == 1 && !trim(given.values[0].text).empty() &&
          given.values[0].kind != Scalar::Kind::Null) {
        addTime(given.values[0], place);
      }
    }
    ++file_.rows;
    if (isNested && findsPaths_) {
      profile_.addNested(input);
    }
  }

  void rejectEvent(const EventPlace& place, std::string_view input, std::string problem) override {
    forgetEvent();
    // These two are no damage but the way the file was written, and would cost many rows.
    if (options_.encoding.empty() && problem == kNotUtf8) {
      fail(ErrorKind::InvalidInput,
           "At {} {}: The text is not UTF-8. Name its encoding, such as --encoding windows-1252, or leave "
           "such rows out with --encoding utf-8",
           place.source, place.number);
    }
    if (problem.find("NaN and Infinity") != std::string::npos) {
      fail(ErrorKind::InvalidInput, "At {} {}: {}", place.source, place.number, problem);
    }
    if (file_.firstRejection.empty()) {
      file_.firstRejection =
          fmt::format("At {} {}: {}. It reads: {}", place.source, place.number, problem, excerpt(input));
    }
  }

  void forgetEvent() override { filled_ = 0; }

 private:
  struct OpenField : EventField {
    bool isTime = false;
    bool wasSeen = false;
  };

  void addTime(const Scalar& value, const EventPlace& place) {
    if (survey_.times->add(value, place)) {
      ++file_.rowsWithTime;
    } else if (file_.firstBadTime.empty()) {
      file_.firstBadTime = fmt::format("[{}] at {} {}", excerpt(value.text), place.source, place.number);
    }
  }

  Survey& survey_;
  Profile& profile_;
  bool findsPaths_;
  const LoadOptions& options_;
  SurveyedFile file_;
  /// Beside the profile's fields.
  std::deque<OpenField> open_;
  /// Of the current event's fields, and after them of earlier events'.
  std::vector<std::size_t> places_;
  std::size_t filled_ = 0;
};

Profile sampleOf(LocalFiles& files, const InputFormat& format) {
  Profile sample;
  EventRecorder recorder([&](const RecordedEvent& event) { return sample.add(event); });
  const FormatContext context{localWork()};
  files.forEachUnpacked("Sampling", [&](ByteStream& stream, const std::string& name) {
    return sampleBlocks(format.readFile(stream, name, kSampleBlockBytes, context), recorder, context.work);
  });
  return sample;
}

void beginTally(Survey& survey, const Profile& sample, const LoadOptions& options) {
  survey.timeColumn = options.timeColumn;
  auto likely = findTimeFields(sample);
  // A format that is stated may be one that is never guessed.
  for (const auto& field : sample.fields) {
    if (likely.empty() && isUsualTimeName(field.name) && isColumn(field)) {
      likely.push_back(&field);
    }
  }
  std::erase_if(likely, [&](const FieldProfile* field) { return isExcluded(field->name, sample, options); });
  if (survey.timeColumn.empty() && !likely.empty() && !options.hasNoTime) {
    survey.timeColumn = likely[0]->name;
  }
  if (!survey.timeColumn.empty()) {
    const auto field = std::ranges::find(sample.fields, survey.timeColumn, &FieldProfile::name);
    survey.times = std::make_unique<TimeTally>(field == sample.fields.end() ? nullptr : &*field, options);
  }
}

Survey surveyOnce(LocalFiles& files, FormatGuess guess, const LoadOptions& options) {
  // Without one the reader would refuse the very cells that are to show it.
  guess.decimalSeparator = guess.decimalSeparator.empty() ? "." : guess.decimalSeparator;
  const auto format = readInputFormat(JsonDocument(guess.json()).root(), FormatUse::Files);
  Survey survey;
  beginTally(survey, sampleOf(files, *format), options);
  SurveySink sink(survey, guess.paths.empty(), options);
  const FormatContext context{localWork(), survey.timeColumn};
  files.forEachUnpacked("Checking", [&](ByteStream& stream, const std::string& name) {
    sink.readFile(format->readFile(stream, name, kSurveyBlockBytes, context), name);
    return true;
  });
  sink.finish();
  return survey;
}

}  // namespace

const FieldProfile* Survey::field(std::string_view name) const {
  const auto found = std::ranges::find(profile.fields, name, &FieldProfile::name);
  return found == profile.fields.end() ? nullptr : &*found;
}

const FieldProfile& Survey::fieldFor(std::string_view flag, const std::string& name) const {
  if (const auto* found = field(name)) {
    return *found;
  }
  std::vector<std::string> names;
  std::ranges::transform(profile.fields, std::back_inserter(names), &FieldProfile::name);
  const auto nearest = client::nearestOf(name, names);
  fail(ErrorKind::InvalidInput, "{} names [{}], which is no column; {}", flag, excerpt(name),
       nearest ? fmt::format("did you mean [{}]?", *nearest)
               : "there are " + listOfNames({names.begin(), names.end()}));
}

Survey surveyFiles(LocalFiles& files, FormatGuess& format, const LoadOptions& options) {
  auto survey = surveyOnce(files, format, options);
  if (survey.uselessFile && survey.uselessFile->rows == 0) {
    fail(ErrorKind::InvalidInput, "No row of [{}] can be read. {}", survey.uselessFile->name,
         survey.uselessFile->firstRejection);
  }
  if (survey.profile.events == 0) {
    fail(ErrorKind::InvalidInput, "The input has no rows{}",
         format.delimiter.empty() ? "" : ", only a header");
  }
  const auto& fields = survey.profile.fields;
  const auto holdsMany = [](const FieldProfile& field) { return field.isNested || field.hasLists; };
  if (survey.profile.events == 1 && options.eventsAt.empty() && fields.size() > 1 &&
      std::ranges::all_of(fields, holdsMany)) {
    fail(
        ErrorKind::InvalidInput,
        "The JSON is one object of lists or objects, as a table that was saved by column is. Save it with an "
        "object for each row, or add --events-at . to load it as one row");
  }
  if (!survey.profile.paths.empty()) {
    format.paths = std::move(survey.profile.paths);
    auto unflattened = std::move(survey.profile.unflattened);
    survey = surveyOnce(files, format, options);
    survey.profile.unflattened = std::move(unflattened);
  }
  return survey;
}

bool isOrIsWithin(std::string_view name, std::string_view outer) {
  return name == outer || (name.starts_with(outer) && name[outer.size()] == '.');
}

bool isExcluded(std::string_view name, const Profile& profile, const LoadOptions& options) {
  return std::ranges::any_of(options.excluded, [&](const std::string& outer) {
    if (name == outer || !isOrIsWithin(name, outer)) {
      return name == outer;
    }
    // The column price.1 is not within the column price.
    const auto field = std::ranges::find(profile.fields, outer, &FieldProfile::name);
    return field == profile.fields.end() || field->isNested;
  });
}

}  // namespace henge::loading
