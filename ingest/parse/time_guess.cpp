// A sample is cut into runs of digits, of letters and of the rest. The clock is known by its colons; the
// numbers left are tried as a date in each order that people write. Parsing then weeds the patterns out.
#include "ingest/parse/time_guess.hpp"

#include "base/time_fields.hpp"
#include "ingest/parse/timestamp.hpp"
#include "ingest/parse/timestamp_spec.hpp"

namespace henge {
namespace {

constexpr std::size_t kMaxTimeBytes = 100;

enum class RunKind : std::uint8_t { Digits, Letters, Other };

struct TimeRun {
  RunKind kind;
  std::string_view text;
  /// What stands for it in a pattern. Empty until that is known.
  std::string pattern{};
};

using TimeRuns = std::vector<TimeRun>;

RunKind runKindOf(char letter) {
  if (letter >= '0' && letter <= '9') {
    return RunKind::Digits;
  }
  const bool isLetter = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
  return isLetter ? RunKind::Letters : RunKind::Other;
}

TimeRuns cutIntoRuns(std::string_view text) {
  TimeRuns runs;
  while (!text.empty()) {
    const auto kind = runKindOf(text[0]);
    const auto* end = std::ranges::find_if(text, [&](char letter) { return runKindOf(letter) != kind; });
    const std::string_view run(text.begin(), end);
    runs.push_back({kind, run, kind == RunKind::Other ? std::string(run) : ""});
    text.remove_prefix(run.size());
  }
  return runs;
}

/// Empty for a word that no pattern reads. Quoting an unknown zone, such as CET, would misread its times.
std::string patternOfWord(std::string_view given) {
  static const std::map<std::string, std::string> kWords{
      {"t", "'T'"}, {"at", "'at'"}, {"am", "a"},  {"pm", "a"},  {"z", "Z"},
      {"utc", "z"}, {"gmt", "z"},   {"est", "z"}, {"edt", "z"}, {"cst", "z"},
      {"cdt", "z"}, {"mst", "z"},   {"mdt", "z"}, {"pst", "z"}, {"pdt", "z"}};
  const auto word = lowerCase(given);
  const auto isNamed = [&](std::string_view name) {
    return word == lowerCase(name) || word == lowerCase(name.substr(0, 3));
  };
  if (std::ranges::any_of(kMonthNames, isNamed)) {
    return "MMM";
  }
  if (std::ranges::any_of(kWeekdayNames, isNamed)) {
    return "EEE";
  }
  const auto known = kWords.find(word);
  return known == kWords.end() ? "" : known->second;
}

bool hasPattern(const TimeRuns& runs, std::string_view pattern) {
  return std::ranges::find(runs, pattern, &TimeRun::pattern) != runs.end();
}

/// An offset, or a region such as Europe/Paris, becomes one last run.
void markZone(TimeRuns& runs, std::size_t clockEnd) {
  for (auto at = clockEnd; at + 1 < runs.size(); ++at) {
    auto& run = runs[at];
    const bool isOffset = run.text.ends_with('+') || run.text.ends_with('-');
    const bool isRegion = run.kind == RunKind::Letters && run.pattern.empty() && runs[at + 1].text == "/";
    if (isOffset || isRegion) {
      run.pattern = isOffset ? std::string(run.text.substr(0, run.text.size() - 1)) + 'Z' : "ZZZ";
      const auto end = std::find_if(runs.begin() + static_cast<std::ptrdiff_t>(at) + 1, runs.end(),
                                    [](const TimeRun& later) { return later.text.starts_with(' '); });
      runs.erase(runs.begin() + static_cast<std::ptrdiff_t>(at) + 1, end);
      return;
    }
  }
}

void markClock(TimeRuns& runs) {
  const auto isFollowedBy = [&](std::size_t at, std::string_view marks) {
    return at + 2 < runs.size() && runs[at + 1].text.size() == 1 &&
           marks.find(runs[at + 1].text) != marks.npos && runs[at + 2].kind == RunKind::Digits;
  };
  std::size_t at = 0;
  while (at < runs.size() &&
         (runs[at].kind != RunKind::Digits || runs[at].text.size() > 2 || !isFollowedBy(at, ":"))) {
    ++at;
  }
  if (at == runs.size()) {
    return;
  }
  runs[at].pattern = hasPattern(runs, "a") ? "hh" : "HH";
  at += 2;
  runs[at].pattern = "mm";
  if (isFollowedBy(at, ":")) {
    at += 2;
    runs[at].pattern = "ss";
    if (isFollowedBy(at, ".,:")) {
      at += 2;
      runs[at].pattern = std::string(runs[at].text.size(), 'S');
    }
  }
  markZone(runs, at + 1);
}

/// For a date that nothing parts, by its number of digits.
std::vector<std::string> compactPatterns(std::size_t digits, bool followsDate) {
  constexpr std::string_view kWhole = "yyyyMMddHHmmssSSS";
  if (followsDate) {
    return {std::string(kWhole.substr(8, digits))};
  }
  if (digits == 8) {
    return {"yyyyMMdd", "ddMMyyyy", "MMddyyyy"};
  }
  return {std::string(kWhole.substr(0, digits))};
}

/// Each is a pattern for each of the date's numbers.
std::vector<std::vector<std::string>> datesFor(const std::vector<TimeRun*>& numbers, bool hasMonthName) {
  std::vector<std::vector<std::string>> dates;
  if (!numbers.empty() && numbers.size() <= 2 && numbers[0]->text.size() >= 8) {
    // A lone 0 is the fraction of a date that was saved as a number.
    const auto last = numbers.back()->text;
    for (auto& date : compactPatterns(numbers[0]->text.size(), false)) {
      dates.push_back({std::move(date), last == "0" ? "0" : compactPatterns(last.size(), true)[0]});
    }
    return dates;
  }
  using Orders = std::vector<std::string_view>;
  for (const auto order : hasMonthName ? Orders{"dy", "yd", "y"} : Orders{"dMy", "Mdy", "yMd", "yM", "My"}) {
    const auto yearDigits = order.size() == numbers.size() ? numbers[order.find('y')]->text.size() : 0;
    if (yearDigits == 4 || (yearDigits == 2 && order.find('d') != order.npos)) {
      auto& date = dates.emplace_back();
      for (const auto letter : order) {
        date.emplace_back(letter == 'y' ? yearDigits : 2, letter);
      }
    }
  }
  return dates;
}

std::vector<std::string> patternsLike(std::string_view sample) {
  auto runs = cutIntoRuns(sample);
  for (auto& run : runs) {
    if (run.kind == RunKind::Letters) {
      run.pattern = patternOfWord(run.text);
    }
  }
  markClock(runs);
  std::vector<TimeRun*> numbers;
  for (auto& run : runs) {
    if (run.pattern.empty() && run.kind != RunKind::Digits) {
      return {};
    }
    if (run.pattern.empty()) {
      numbers.push_back(&run);
    }
  }
  std::vector<std::string> patterns;
  for (const auto& date : datesFor(numbers, hasPattern(runs, "MMM"))) {
    for (std::size_t at = 0; at < numbers.size(); ++at) {
      numbers[at]->pattern = date[at];
    }
    auto& pattern = patterns.emplace_back();
    for (const auto& run : runs) {
      pattern += run.pattern;
    }
  }
  return patterns;
}

bool fitsAll(const std::string& format, std::span<const std::string_view> samples) {
  const auto spec = timestampSpecOf(format);
  return std::ranges::all_of(samples, [&](auto sample) { return readLikelyTime(sample, spec).has_value(); });
}

}  // namespace

std::optional<Timestamp> readLikelyTime(std::string_view sample, const TimestampSpec& spec) {
  const auto time = readEventTime({Scalar::Kind::Text, sample}, spec);
  if (!time || !parseDouble(bareTimeText(sample))) {
    return time;
  }
  return spec.format != TimestampSpec::Format::Iso && kLikelyYears.contains(*time) ? time : std::nullopt;
}

std::vector<std::string> guessTimeFormats(std::span<const std::string_view> samples) {
  // The longest has the most digits of a fraction.
  const auto longest = std::ranges::max_element(samples, {}, &std::string_view::size);
  if (samples.empty() || longest->size() > kMaxTimeBytes) {
    return {};
  }
  if (fitsAll("iso", samples)) {
    return {"iso"};
  }
  auto formats = patternsLike(withPlainSpaces(bareTimeText(*longest)));
  formats.insert(formats.end(), {"posix", "millis", "micro", "nano"});
  std::erase_if(formats, [&](const std::string& format) { return !fitsAll(format, samples); });
  return formats;
}

}  // namespace henge
