#include <algorithm>

#include "ingest/format/flatten/json_path.hpp"
#include "ingest/format/flatten/path_text.hpp"

namespace henge {
namespace {

/// Follows an opening bracket.
PathStep parseJqBrackets(PathText& text) {
  PathStep step{PathStep::Kind::All};
  if (auto name = text.takeQuoted()) {
    step = {PathStep::Kind::Member, std::move(*name)};
  } else if (const auto index = text.takeInteger()) {
    step = {.kind = PathStep::Kind::Items, .indexes = {*index}};
  }
  text.expect("]");
  return step;
}

/// Follows a dot.
PathStep parseJqName(PathText& text) {
  if (auto name = text.takeQuoted()) {
    return {PathStep::Kind::Member, std::move(*name)};
  }
  const auto name = text.takeUntil(" .[]|?");
  const auto isPlain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
  if (name.empty() || !std::ranges::all_of(name, isPlain)) {
    text.complain("expected a name of letters and digits, or one in quotes");
  }
  return {PathStep::Kind::Member, std::string(name)};
}

}  // namespace

JsonPath parseJqPath(std::string_view source) {
  PathText text(source,
                ". Of jq only paths are supported, such as .a.b[0] and [.a[].b]; a field of type path has "
                "filters and functions");
  JsonPath path{.givesList = text.take("[")};
  do {
    if (!text.startsWith(".")) {
      text.complain("expected a path");
    }
    while (text.startsWith(".") || text.startsWith("[")) {
      text.take(".");
      path.steps.push_back(text.take("[") ? parseJqBrackets(text) : parseJqName(text));
      text.take("?");
    }
  } while (text.take("|"));
  if (path.givesList) {
    text.expect("]");
  }
  if (!text.atEnd()) {
    text.complain("expected the end");
  }
  return path;
}

}  // namespace henge
