// Search specs and regular expressions, which queries, filters and extraction functions share.
#include "query/filter/predicate.hpp"
#include "query/native/filter_parser.hpp"

namespace henge::native {
namespace {

enum class SearchType : std::uint8_t { Contains, Insensitive, Fragment, Regex, All };

SearchType readSearchType(const JsonField& spec) {
  using enum SearchType;
  static const Choices<SearchType> kTypes{{"contains", Contains},
                                          {"insensitive_contains", Insensitive},
                                          {"fragment", Fragment},
                                          {"regex", Regex},
                                          {"all", All}};
  return spec.required()["type"].choose(kTypes);
}

}  // namespace

Expr readRegexTest(const JsonField& pattern, Expr subject, conditions::Span span) {
  return pattern.parsed([&](const std::string& text) {
    auto test = conditions::hasMatch(std::move(subject), text, span);
    makePredicate(test.name, literalsOf(test));
    return test;
  });
}

Expr readSearchTest(const JsonField& spec, Expr subject) {
  using enum SearchType;
  const auto type = readSearchType(spec);
  if (type == All) {
    return conditions::hasFragments(std::move(subject), {}, true);
  }
  if (type == Regex) {
    return readRegexTest(spec["pattern"], std::move(subject));
  }
  const auto sought = spec[type == Fragment ? "values" : "value"];
  if (!sought.present()) {
    return conditions::oneOf(std::move(subject), {});
  }
  return conditions::hasFragments(std::move(subject),
                                  type == Fragment ? sought.texts() : std::vector{sought.text()},
                                  type != Insensitive && spec["caseSensitive"].flagOr(false));
}

Expr readSearchSpec(const JsonField& spec, Expr subject) {
  return readSearchType(spec) == SearchType::All ? conditions::allOf({})
                                                 : readSearchTest(spec, std::move(subject));
}

}  // namespace henge::native
