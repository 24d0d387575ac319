#include "apps/henge/load/flag_terms.hpp"

#include <array>
#include <map>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

namespace henge::loading {

std::string inFlagTerms(std::string message) {
  // Of two that overlap, the longer comes first.
  static constexpr auto kTerms = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"text; save it as UTF-8", "text; name its encoding, such as --encoding utf-16le"},
      {"UTF-8; save it as UTF-8", "UTF-8; name its encoding, such as --encoding windows-1252"},
      {R"(set decimalSeparator to ","; if not, to ".")", "add --decimal , and if not, --decimal ."},
      {"set columns and skipHeaderRows instead of findColumnsFromHeader",
       "give all names with --header --columns"},
      {"set columns instead of findColumnsFromHeader", "add --no-header"},
      {"Set findColumnsFromHeader, and keep", "Keep"},
      {"set findColumnsFromHeader", "leave --columns out"},
      {"set skipHeaderRows", "add --skip-lines"},
      {"skipHeaderRows", "--skip-lines"},
      {"set delimiter", "set --delimiter"},
      {"Field [delimiter]", "--delimiter"},
      {"Field [columns]", "--columns"},
      {"Field [--", "Flag [--"},
      {"set the inputFormat's type to csv and keep the delimiter", "add --format csv"},
      {"set the inputFormat's type to avro_ocf", "add --format avro"},
      {"set the inputFormat's type to", "add --format"},
      {"Give an inputFormat, such as regex or javascript",
       "Add --format csv for a single column, or give a --spec for a log"},
      {"check eventsAt", "check --events-at"},
      {"set ALLOW_NON_NUMERIC_NUMBERS in featureSpec", "add --relaxed-json"},
      {"featureSpec has ALLOW_SINGLE_QUOTES", "--relaxed-json is given"},
      {"featureSpec has ALLOW_TRAILING_COMMA", "--relaxed-json is given"},
      {"ALLOW_COMMENTS in featureSpec", "--relaxed-json"},
      {"ALLOW_YAML_COMMENTS in featureSpec", "--relaxed-json"},
      {"set timestampSpec.missingValue", "give a --spec with a timestampSpec.missingValue"},
      {"timestampSpec.format", "--time-format"},
      {"timestampSpec.column", "--time-column"},
      {"decimalSeparator", "--decimal"},
      {"maxParseExceptions", "--max-bad-rows"},
  });
  for (const auto& [setting, flag] : kTerms) {
    boost::replace_all(message, setting, flag);
  }
  return message;
}

std::string describeDoubt(const Ambiguity& doubt) {
  static const std::map<std::string_view, std::string_view> kFlags{
      {"inputFormat.delimiter", "--delimiter"},
      {"inputFormat.skipHeaderRows", "--skip-lines"},
      {"inputFormat.findColumnsFromHeader", "--header, --no-header"},
      {"inputFormat.columns", "--columns, --header"},
      {"inputFormat.decimalSeparator", "--decimal"},
      {"timestampSpec.column", "--time-column, --no-time"},
      {"timestampSpec.timeZone", "--time-zone"}};
  const auto flag = kFlags.find(doubt.setting);
  return flag == kFlags.end() ? doubt.message : fmt::format("{} ({})", doubt.message, flag->second);
}

}  // namespace henge::loading
