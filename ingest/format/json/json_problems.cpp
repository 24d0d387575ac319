#include "ingest/format/json/json_problems.hpp"

#include <optional>

#include <fmt/format.h>

#include "base/text.hpp"
#include "ingest/format/event_size.hpp"
#include "ingest/format/json/event_bounds.hpp"
#include "ingest/format/text_lines.hpp"

namespace henge {
namespace {

/// What people and Python most often write that is not JSON. simdjson calls all of it an improper structure.
std::optional<std::string_view> findCommonMistake(std::string_view text) {
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto rest = text.substr(at);
    at += quoted && rest[0] == '\\' ? 1 : 0;
    quoted = quoted != (rest[0] == '"');
    if (quoted) {
      continue;
    }
    if (rest.starts_with("NaN") || rest.starts_with("Infinity")) {
      return "NaN and Infinity are not JSON numbers; write null instead, or set ALLOW_NON_NUMERIC_NUMBERS in "
             "featureSpec";
    }
    if (rest[0] == '\'') {
      return "names and texts need double quotes, not single ones, unless featureSpec has "
             "ALLOW_SINGLE_QUOTES";
    }
    if (rest[0] == ',' && trim(rest.substr(1)).substr(0, 1).find_first_of("}]") == 0) {
      return "a comma must not come before a closing bracket, unless featureSpec has ALLOW_TRAILING_COMMA";
    }
    if (rest.starts_with("//") || rest.starts_with("/*")) {
      return "comments need ALLOW_COMMENTS in featureSpec";
    }
  }
  return std::nullopt;
}

std::string_view describeComment(std::string_view line) {
  if (line.starts_with('#')) {
    return "; such a comment needs ALLOW_YAML_COMMENTS in featureSpec";
  }
  return line.starts_with("//") || line.starts_with("/*") ? "; comments need ALLOW_COMMENTS in featureSpec"
                                                          : "";
}

}  // namespace

std::string describeJsonError(simdjson::error_code error, std::string_view event) {
  switch (error) {
    case simdjson::UTF8_ERROR:
      return std::string(kNotUtf8);
    case simdjson::DEPTH_ERROR:
      return fmt::format("The event nests deeper than {} levels", kMaxEventDepth);
    case simdjson::CAPACITY:
      return describeTooManyValues("The event, or what the flattenSpec finds in it,");
    case simdjson::INCORRECT_TYPE:
      return fmt::format("An event must be a JSON object{}", describeComment(event));
    case simdjson::INCOMPLETE_ARRAY_OR_OBJECT:
      return "The JSON object is cut short";
    default:
      return fmt::format("Malformed JSON: {}",
                         findCommonMistake(event).value_or(simdjson::error_message(error)));
  }
}

}  // namespace henge
