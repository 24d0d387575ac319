#include "apps/henge/load/flag_checks.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "apps/henge/load/column_choice.hpp"
#include "base/iso_time.hpp"
#include "base/json_time.hpp"
#include "ingest/format/filter/decoding.hpp"
#include "ingest/format/text_lines.hpp"
#include "ingest/parse/timestamp_spec.hpp"
#include "ingest/spec/data_schema.hpp"

namespace henge::loading {
namespace {

/// Has `read` take a flag's value as a spec's field, so that its errors name the flag.
template <class Read>
auto readFlag(const char* flag, const std::string& value, Read read) {
  const JsonDocument document(JsonWriter().beginObject().key(flag).text(value).endObject().take());
  return read(document.root()[flag]);
}

template <class Parse>
void checkFlagIfSet(const char* flag, const std::string& value, Parse parse) {
  if (!value.empty()) {
    readFlag(flag, value, [&](const JsonField& field) { return field.parsed(parse); });
  }
}

void refusePercentPattern(const std::string& format) {
  static const std::map<std::string_view, std::string_view> kLetters{
      {"%Y", "yyyy"},     {"%y", "yy"},     {"%m", "MM"}, {"%b", "MMM"}, {"%B", "MMMM"},
      {"%d", "dd"},       {"%a", "EEE"},    {"%H", "HH"}, {"%I", "hh"},  {"%M", "mm"},
      {"%S", "ss"},       {"%f", "SSSSSS"}, {"%p", "a"},  {"%z", "Z"},   {"%F", "yyyy-MM-dd"},
      {"%T", "HH:mm:ss"}, {"%s", "posix"}};
  auto pattern = format;
  for (const auto& [directive, letters] : kLetters) {
    boost::replace_all(pattern, directive, letters);
  }
  if (pattern != format) {
    boost::replace_all(pattern, "T", "'T'");
    fail(ErrorKind::InvalidInput, "--time-format takes no patterns with %; write it like [{}]",
         pattern.find('%') == std::string::npos ? excerpt(pattern) : "dd.MM.yyyy HH:mm:ss");
  }
}

void checkFlagsAreText(const LoadOptions& options) {
  auto texts = options.columns;
  texts.insert(texts.end(), options.nullTexts.begin(), options.nullTexts.end());
  texts.insert(texts.end(), {options.datasource, options.delimiter, options.eventsAt, options.timeFormat});
  if (const auto bad = std::ranges::find_if_not(texts, isUtf8); bad != texts.end()) {
    fail(ErrorKind::InvalidInput, "A flag's value is not UTF-8: [{}]", excerpt(*bad));
  }
}

}  // namespace

void checkFlags(const LoadOptions& options) {
  checkFlagsAreText(options);
  if (options.datasource.empty() && options.specFile.empty()) {
    fail(ErrorKind::InvalidInput, "Say where the rows go, with --datasource NAME");
  }
  if (!options.datasource.empty()) {
    readFlag("--datasource", options.datasource, readName);
  }
  checkFlagIfSet("--encoding", options.encoding, decodingFilter);
  checkFlagIfSet("--time-zone", options.timeZone, TimeZone::named);
  checkFlagIfSet("--replace-interval", options.replacedInterval, parseInterval);
  refusePercentPattern(options.timeFormat);
  checkFlagIfSet("--time-format", options.timeFormat, [](const std::string& format) {
    const auto spec = timestampSpecOf(format);
    if (const auto slip = spec.pattern ? findSlipIn(*spec.pattern, true) : std::nullopt) {
      fail(ErrorKind::InvalidInput, "[{}] {}", excerpt(format), *slip);
    }
    return spec;
  });
  if (!options.segmentGranularity.empty()) {
    granularityNamed(options.segmentGranularity);
  }
  readStatedTypes(options);
}

Granularity granularityNamed(const std::string& name) {
  return readFlag("--segment-granularity", name,
                  [](const JsonField& field) { return readGranularityOr(field, {}); });
}

}  // namespace henge::loading
