#include "ingest/parse/time_problems.hpp"

#include "ingest/parse/time_guess.hpp"
#include "ingest/parse/timestamp.hpp"

namespace henge {
namespace {

constexpr std::size_t kMaxNamesShown = 10;
constexpr std::string_view kDayCountRemedy =
    "it looks like a spreadsheet's count of days, so format the column as a date before saving";

bool isSpreadsheetDayCount(std::string_view text) {
  // The years 1980 to 2049.
  constexpr double kLeast = 29'221;
  constexpr double kMost = 54'789;
  const auto days = parseDouble(text).value_or(0);
  return days >= kLeast && days < kMost;
}

std::string withoutCaseOrSpacing(std::string_view name) {
  auto bare = lowerCase(withoutByteOrderMark(name));
  std::erase_if(
      bare, [](char letter) { return std::string_view(" \t_-\"").find(letter) != std::string_view::npos; });
  return bare;
}

std::string listInBrackets(const auto& texts, std::string_view separator) {
  std::string list;
  for (const auto& text : texts) {
    list += fmt::format("{}[{}]", list.empty() ? "" : separator, excerpt(text, 60));
  }
  return list;
}

std::string remedyForTime(std::string_view text) {
  if (trim(text).empty()) {
    return "timestampSpec.missingValue stands in only for a time that is absent or null";
  }
  const auto formats = guessTimeFormats({&text, 1});
  if (formats.size() > 1) {
    return fmt::format("it could be {}, so set timestampSpec.format to the one that is meant",
                       listInBrackets(formats, " or "));
  }
  if (formats.size() == 1) {
    return fmt::format("set timestampSpec.format to [{}]", formats[0]);
  }
  if (isSpreadsheetDayCount(trim(text))) {
    return std::string(kDayCountRemedy);
  }
  if (parseDouble(trim(text)) && text.find_first_of("eE") != std::string_view::npos) {
    return "a number written so has lost digits, so export the column in full";
  }
  return "check timestampSpec.column and timestampSpec.format, and that the date exists, in the years 0 to "
         "9999";
}

std::string describeMissingTime(const TimestampSpec& spec, std::span<const std::string_view> names) {
  const auto problem = fmt::format("The timestamp field [{}] is missing", excerpt(spec.field));
  if (names.empty() || std::ranges::find(names, spec.field) != names.end()) {
    return problem + " or null; to keep such events, set timestampSpec.missingValue";
  }
  const auto alike = std::ranges::find(names, withoutCaseOrSpacing(spec.field), withoutCaseOrSpacing);
  if (alike != names.end()) {
    return fmt::format("{}, but there is [{}]; set timestampSpec.column to exactly that", problem,
                       excerpt(*alike));
  }
  return fmt::format("{}; the event has {}{}; set timestampSpec.column, or timestampSpec.missingValue",
                     problem, listInBrackets(names.first(std::min(names.size(), kMaxNamesShown)), ", "),
                     names.size() > kMaxNamesShown ? " and more" : "");
}

std::string describeBadTime(const TimestampSpec& spec, const EventField& field) {
  if (field.values.size() != 1) {
    return fmt::format(
        "The timestamp field [{}] holds [a list or object]; take the time out of it with "
        "inputFormat.flattenSpec",
        excerpt(spec.field));
  }
  const auto text = field.values[0].text;
  return fmt::format("The timestamp field [{}] holds [{}], which is not a time of the format [{}]; {}",
                     excerpt(spec.field), excerpt(text), excerpt(spec.formatName), remedyForTime(text));
}

/// Empty if the digits may well be milliseconds.
std::string_view likelierFormatOf(std::string_view digits) {
  constexpr std::string_view kCompact = "yyyyMMddHHmmss";
  // As seconds, the years 2008 to 2039.
  constexpr std::int64_t kLeastSeconds = 1'200'000'000;
  constexpr std::int64_t kMostSeconds = 2'200'000'000;
  static const std::array kDates{TimePattern("yyyy"), TimePattern("yyyyMM"), TimePattern("yyyyMMdd")};
  const auto number = parseLong(digits);
  if (!number || digits.size() < 4 || digits.size() > kCompact.size() || digits.size() % 2 != 0) {
    return {};
  }
  if (digits.size() == 10) {
    return *number >= kLeastSeconds && *number < kMostSeconds ? "posix" : "";
  }
  const auto dateDigits = digits.substr(0, 8);
  const auto date = kDates[(dateDigits.size() / 2) - 2].parse(dateDigits, {}, TimePattern::Reading::Careful);
  return date && kLikelyYears.contains(*date) ? kCompact.substr(0, digits.size()) : "";
}

}  // namespace

std::string describeTimeProblem(const TimestampSpec& spec, const KnownField& time,
                                std::span<KnownField* const> fields) {
  if (time.isNested || (!time.values.empty() && time.values[0].kind != Scalar::Kind::Null)) {
    return describeBadTime(spec, time);
  }
  std::vector<std::string_view> names;
  for (const auto* field : fields) {
    names.push_back(field->name);
  }
  return describeMissingTime(spec, names);
}

std::string describeUnlikelyMillis(const KnownField& time) {
  const auto digits = bareTimeText(time.values[0].text);
  // Spreadsheets save short numbers as times; programs that write JSON do not.
  if (digits.size() < 8 && time.values[0].kind != Scalar::Kind::Cell) {
    return {};
  }
  const auto format = likelierFormatOf(digits);
  if (format.empty() && !isSpreadsheetDayCount(digits)) {
    return {};
  }
  return fmt::format(
      "The timestamp field [{}] holds [{}], which the format [auto] reads as milliseconds; {}, or use "
      "[millis] if that is meant",
      excerpt(time.name), digits,
      format.empty() ? std::string(kDayCountRemedy)
                     : fmt::format("set timestampSpec.format to [{}]", format));
}

}  // namespace henge
