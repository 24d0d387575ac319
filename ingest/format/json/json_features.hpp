// Druid's featureSpec, which lets events be written more loosely than JSON allows.
#pragma once

#include "base/json_reader.hpp"

namespace henge {

struct JsonFeatures {
  bool comments = false;
  bool hashComments = false;
  bool singleQuotes = false;
  bool bareNames = false;
  bool controlCharacters = false;
  bool anyEscape = false;
  bool nonNumbers = false;
  bool trailingCommas = false;

  bool operator==(const JsonFeatures&) const = default;
};

JsonFeatures readJsonFeatures(const JsonField& field);

/// Spells as JSON what the features allow, and leaves all else as it is. With `keepsLines`, every line stays
/// where it is, so a quoted text cannot hold a line end.
std::string toStrictJson(std::string_view text, const JsonFeatures& features, bool keepsLines);

/// With a space for each byte of a comment, and up to the first comment that is not closed.
std::string withBlankComments(std::string_view text, const JsonFeatures& features);

}  // namespace henge
