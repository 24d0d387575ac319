// JSONPath in the dialect of Jayway's library, which Druid uses.
#include <algorithm>

#include "base/json_reader.hpp"
#include "ingest/format/flatten/json_path.hpp"
#include "ingest/format/flatten/path_text.hpp"
#include "query/filter/regex.hpp"

namespace henge {
namespace {

constexpr std::string_view kNameEnds = " .[(";
constexpr std::string_view kOperandEnds = " .[]()=!<>&|,";

PathFilter negated(PathFilter filter) {
  return {PathFilter::Kind::Not, {std::move(filter)}};
}

class PathParser {
 public:
  explicit PathParser(std::string_view source) : text_(source, "") {}

  JsonPath parse() {
    JsonPath path;
    if (!text_.take("$") && !text_.take("@") && !text_.startsWith("[") && !text_.startsWith(".")) {
      addName(path, kNameEnds);
    }
    addSteps(path, kNameEnds);
    if (!text_.atEnd()) {
      text_.complain("expected the end; write a name that has spaces or signs as ['a name']");
    }
    // Each of these can find a value many times over.
    if (std::ranges::count_if(path.steps, [](const PathStep& step) {
          return step.descends || (step.kind == PathStep::Kind::Items && !step.findsOne());
        }) > 2) {
      text_.complain("at most two steps may have '..' or several indexes");
    }
    path.givesList = !std::ranges::all_of(path.steps, &PathStep::findsOne);
    return path;
  }

 private:
  void addSteps(JsonPath& path, std::string_view nameEnds) {
    while (!path.function && (text_.startsWith(".") || text_.startsWith("["))) {
      const bool descends = text_.take("..");
      text_.take(".");
      if (text_.take("[")) {
        path.steps.push_back(parseBrackets());
        text_.expect("]");
      } else {
        addName(path, nameEnds);
      }
      if (descends && path.function) {
        text_.complain("a function must follow a single dot");
      }
      if (descends) {
        path.steps.back().descends = true;
      }
    }
  }

  void addName(JsonPath& path, std::string_view ends) {
    static const Choices<PathFunction> kFunctions{
        {"length", PathFunction::Length},   {"size", PathFunction::Length}, {"min", PathFunction::Min},
        {"max", PathFunction::Max},         {"sum", PathFunction::Sum},     {"avg", PathFunction::Average},
        {"stddev", PathFunction::Deviation}};
    const auto name = text_.takeUntil(ends);
    if (name.empty()) {
      text_.complain("expected a name");
    }
    if (!text_.take("(")) {
      path.steps.push_back({name == "*" ? PathStep::Kind::All : PathStep::Kind::Member, std::string(name)});
      return;
    }
    const auto known =
        std::ranges::find_if(kFunctions, [&](const auto& entry) { return entry.first == name; });
    if (known == kFunctions.end() || !text_.take(")")) {
      text_.complain(
          fmt::format("this use of {}() is not supported; length, min, max, sum, avg and stddev are, "
                      "without arguments",
                      excerpt(name)));
    }
    path.function = known->second;
  }

  PathStep parseBrackets() {
    if (text_.take("*")) {
      return {PathStep::Kind::All};
    }
    if (text_.take("?")) {
      return {.kind = PathStep::Kind::Filter, .filter = std::make_shared<const PathFilter>(parseAny())};
    }
    if (auto name = text_.takeQuoted()) {
      if (text_.startsWith(",")) {
        text_.complain("several names in one step are not supported; give each its own field");
      }
      return {PathStep::Kind::Member, std::move(*name)};
    }
    auto index = text_.takeInteger();
    if (text_.take(":")) {
      return {.kind = PathStep::Kind::Slice,
              .indexes = {index.value_or(0), text_.takeInteger().value_or(INT64_MAX)}};
    }
    PathStep step{PathStep::Kind::Items};
    for (; index; index = text_.takeInteger()) {
      step.indexes.push_back(*index);
      if (!text_.take(",")) {
        return step;
      }
    }
    text_.complain("expected an index, a name in quotes, '*' or a filter");
  }

  PathFilter parseAny() {
    PathFilter any{PathFilter::Kind::Any};
    do {
      auto& every = any.parts.emplace_back(PathFilter{PathFilter::Kind::Every});
      do {
        every.parts.push_back(parseTest());
      } while (text_.take("&&"));
    } while (text_.take("||"));
    return any;
  }

  PathFilter parseTest() {
    if (text_.take("!")) {
      return negated(parseTest());
    }
    if (text_.take("(")) {
      auto inner = parseAny();
      text_.expect(")");
      return inner;
    }
    return parseComparison(parseOperand());
  }

  PathFilter parseComparison(PathOperand left) {
    using Kind = PathFilter::Kind;
    if (text_.take("=~")) {
      return {.kind = Kind::Matches, .operands = {std::move(left)}, .regex = parseRegex()};
    }
    if (const bool isEqual = text_.take("=="); isEqual || text_.take("!=")) {
      const PathFilter equal{.kind = Kind::Equal, .operands = {std::move(left), parseOperand()}};
      return isEqual ? equal : negated(equal);
    }
    if (const bool isLess = text_.take("<"); isLess || text_.take(">")) {
      PathFilter less{.kind = text_.take("=") ? Kind::LessOrEqual : Kind::Less,
                      .operands = {std::move(left), parseOperand()}};
      if (!isLess) {
        std::ranges::reverse(less.operands);
      }
      return less;
    }
    const auto word = lowerCase(text_.takeUntil(" [)]&|"));
    PathFilter test{.kind = word.empty() ? Kind::Exists : Kind::Equal, .operands = {std::move(left)}};
    if (word.empty()) {
      return test;
    }
    if (word != "in" && word != "nin") {
      text_.complain(fmt::format(
          "the operator [{}] is not supported; use ==, !=, <, <=, >, >=, =~, in or nin", excerpt(word)));
    }
    text_.expect("[");
    do {
      test.operands.push_back(parseOperand());
    } while (text_.take(","));
    text_.expect("]");
    return word == "in" ? test : negated(test);
  }

  std::shared_ptr<const RE2> parseRegex() {
    const auto pattern = text_.takeBetween('/');
    if (!pattern) {
      text_.complain("expected a pattern between slashes");
    }
    const auto flags = text_.takeUntil(kOperandEnds);
    return compileRegex(flags.empty() ? std::string(*pattern) : fmt::format("(?{}){}", flags, *pattern));
  }

  PathOperand parseOperand() {
    if (const bool isOfItem = text_.take("@"); isOfItem || text_.take("$")) {
      PathOperand operand{isOfItem ? PathOperand::Kind::FromItem : PathOperand::Kind::FromEvent};
      addSteps(operand.path, kOperandEnds);
      if (!std::ranges::all_of(operand.path.steps, &PathStep::findsOne)) {
        text_.complain("a path within a filter must lead to one value");
      }
      return operand;
    }
    if (auto quoted = text_.takeQuoted()) {
      return {.constantKind = Scalar::Kind::Text, .constant = std::move(*quoted)};
    }
    const std::string word(text_.takeUntil(" ])=!<>&|,"));
    if (word == "true" || word == "false") {
      return {.constantKind = Scalar::Kind::Boolean, .constant = word};
    }
    if (word != "null" && !parseDouble(word)) {
      text_.complain("expected a path, a number, or a text in quotes");
    }
    return {.constantKind = word == "null" ? Scalar::Kind::Null : Scalar::Kind::Number, .constant = word};
  }

  PathText text_;
};

}  // namespace

JsonPath parseJsonPath(std::string_view text) {
  return PathParser(text).parse();
}

}  // namespace henge
