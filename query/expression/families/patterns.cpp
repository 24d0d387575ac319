// Functions that look for a pattern in text: LIKE, a fragment, or a regular expression.
#include <re2/re2.h>

#include "base/array.hpp"
#include "base/text.hpp"
#include "query/expression/families/prepared.hpp"
#include "query/expression/limits.hpp"
#include "query/expression/utf16.hpp"
#include "query/filter/like_pattern.hpp"
#include "query/filter/regex.hpp"
#include "query/filter/text_search.hpp"

namespace henge::expression {
namespace {

using enum ValueType;
using Groups = std::vector<re2::StringPiece>;

RowFunction testingBy(const std::shared_ptr<const Predicate>& test) {
  return [test](const Row& row) { return truthValue(test->matches(row.text(0))); };
}

RowFunction prepareLike(const Settings& settings) {
  const auto escape = isNull(settings[1]) ? "" : std::get<std::string>(settings[1]);
  if (!isNull(settings[1]) && utf16Length(escape) != 1) {
    fail(ErrorKind::InvalidInput, "the escape must be one character, not [{}]", excerpt(escape));
  }
  return testingBy(makeLikePattern({settings[0], escape}));
}

template <bool CaseCounts>
RowFunction prepareContains(const Settings& settings) {
  return testingBy(makeFragmentSearch({truthValue(CaseCounts), settings[0]}));
}

std::shared_ptr<const RE2> regexOf(const Value& pattern) {
  return compileRegex(std::get<std::string>(pattern));
}

bool findMatch(const RE2& regex, std::string_view text, std::size_t from, Groups& groups) {
  return from <= text.size() && matchRegex(regex, text, RE2::UNANCHORED, groups, from);
}

/// Calls visit(the text since the last match) with each match in `groups`, and gives the text after the last.
/// As in Java, and unlike RE2's own loop, an empty match may follow another match at once.
template <class Visit>
std::string_view forEachMatch(const RE2& regex, std::string_view text, Groups& groups, Visit visit) {
  std::size_t done = 0;
  for (std::size_t from = 0; findMatch(regex, text, from, groups);) {
    const std::size_t start = groups[0].data() - text.data();
    visit(text.substr(done, start - done));
    done = start + groups[0].size();
    from = done > start ? done : nextCharacter(text, done);
  }
  return text.substr(done);
}

RowFunction prepareRegexLike(const Settings& settings) {
  return testingBy(makeRegexSearch({settings[0]}));
}

RowFunction prepareRegexExtract(const Settings& settings) {
  const auto regex = regexOf(settings[0]);
  const auto group = isNull(settings[1]) ? 0 : checkedGroup(*regex, std::get<std::int64_t>(settings[1]));
  return [regex, group](const Row& row) {
    Groups groups(group + 1);
    const bool found = findMatch(*regex, row.text(0), 0, groups) && groups[group].data() != nullptr;
    return found ? Value(groups[group].as_string()) : Value();
  };
}

/// Literal text, and the group that follows it.
struct ReplacementPart {
  std::string text;
  std::optional<std::size_t> group;
};

/// Java's syntax: $1 is a group, and a backslash makes the next character literal.
std::vector<ReplacementPart> parseReplacement(std::string_view source, const RE2& regex) {
  std::vector<ReplacementPart> parts(1);
  const auto digitAt = [&](std::size_t at) {
    return at < source.size() && source[at] >= '0' && source[at] <= '9' ? source[at] - '0' : -1;
  };
  for (std::size_t at = 0; at < source.size(); ++at) {
    if (source[at] == '$' ? digitAt(at + 1) < 0 : source.substr(at) == "\\") {
      fail(ErrorKind::InvalidInput,
           "in the replacement [{}], a digit must follow $, and a character a backslash", excerpt(source));
    }
    if (source[at] != '$') {
      parts.back().text += source[source[at] == '\\' ? ++at : at];
      continue;
    }
    auto group = digitAt(++at);
    while (digitAt(at + 1) >= 0 && (group * 10) + digitAt(at + 1) <= regex.NumberOfCapturingGroups()) {
      group = (group * 10) + digitAt(++at);
    }
    parts.back().group = checkedGroup(regex, group);
    parts.emplace_back();
  }
  return parts;
}

RowFunction prepareRegexReplace(const Settings& settings) {
  if (isNull(settings[1])) {
    return nullptr;
  }
  const auto regex = regexOf(settings[0]);
  return [regex, parts = parseReplacement(std::get<std::string>(settings[1]), *regex)](const Row& row) {
    Groups groups(parts.size() > 1 ? regex->NumberOfCapturingGroups() + 1 : 1);
    std::string result;
    const auto rest = forEachMatch(*regex, row.text(0), groups, [&](std::string_view before) {
      result += before;
      for (const auto& [text, group] : parts) {
        checkValueBytes(result.append(text).append(group ? groups[*group].as_string() : "").size());
      }
    });
    return Value(result.append(rest));
  };
}

/// As Java's String.split, which drops empty pieces at the end.
RowFunction prepareSplit(const Settings& settings) {
  return [regex = regexOf(isNull(settings[0]) ? std::string() : settings[0])](const Row& row) -> Value {
    Groups groups(1);
    std::vector<Value> pieces;
    const auto rest = forEachMatch(*regex, row.text(0), groups, [&](std::string_view before) {
      if (groups[0].end() != row.text(0).data()) {
        pieces.emplace_back(std::string(before));
        checkElementCount(pieces.size());
      }
    });
    pieces.emplace_back(std::string(rest));
    while (!row.text(0).empty() && !pieces.empty() && std::get<std::string>(pieces.back()).empty()) {
      pieces.pop_back();
    }
    checkElementCount(pieces.size());
    return encodeArray(pieces, String);
  };
}

/// Of a text, a pattern, and perhaps a third argument. A null pattern gives null.
Function patternFunction(std::string_view name, Arity arity, ValueType result,
                         RowFunction (*prepare)(const Settings&), ValueType third = String) {
  return {name, arity, [=](const Call& call) {
            std::vector arguments{call.as(0, String), call.as(1, String)};
            if (call.size() > 2) {
              arguments.push_back(call.as(2, third));
            }
            return preparedRowWise(call, result, std::move(arguments), [prepare](const Settings& settings) {
              return isNull(settings[0]) ? nullptr : prepare(settings);
            });
          }};
}

}  // namespace

Functions patternFunctions() {
  return {
      patternFunction("like", {2, 3}, Long, prepareLike),
      patternFunction("contains_string", {2, 2}, Long, prepareContains<true>),
      patternFunction("icontains_string", {2, 2}, Long, prepareContains<false>),
      patternFunction("regexp_like", {2, 2}, Long, prepareRegexLike),
      patternFunction("regexp_extract", {2, 3}, String, prepareRegexExtract, Long),
      patternFunction("regexp_replace", {3, 3}, String, prepareRegexReplace),
      {"string_to_array",
       {2, 2},
       [](const Call& call) { return preparedRowWise(call, StringArray, call.allAs(String), prepareSplit); }},
  };
}

}  // namespace henge::expression
