#include "query/filter/text_search.hpp"

#include <algorithm>
#include <list>

#include <re2/re2.h>

#include "base/text.hpp"

namespace henge {
namespace {

class ExactFragments final : public Predicate {
 public:
  explicit ExactFragments(std::vector<std::string> fragments) : fragments_(std::move(fragments)) {}

  [[nodiscard]] bool matches(std::string_view text) const override {
    return std::ranges::all_of(fragments_,
                               [&](const auto& fragment) { return text.find(fragment) != text.npos; });
  }

 private:
  std::vector<std::string> fragments_;
};

class RegexSearch final : public Predicate {
 public:
  explicit RegexSearch(const std::vector<std::string>& patterns) {
    for (const auto& pattern : patterns) {
      if (const auto& regex = regexes_.emplace_back(pattern, RE2::Quiet); !regex.ok()) {
        fail(ErrorKind::InvalidInput, "The pattern [{}] is not supported: {}", excerpt(pattern),
             excerpt(regex.error()));
      }
    }
  }

  [[nodiscard]] bool matches(std::string_view text) const override {
    return std::ranges::all_of(
        regexes_, [&](const RE2& regex) { return RE2::PartialMatch({text.data(), text.size()}, regex); });
  }

 private:
  std::list<RE2> regexes_;
};

}  // namespace

std::unique_ptr<const Predicate> makeFragmentSearch(const std::vector<Value>& arguments) {
  const bool caseCounts = std::get<std::int64_t>(arguments.at(0)) != 0;
  std::vector<std::string> sought;
  for (const auto& argument : std::span(arguments).subspan(1)) {
    const auto& fragment = std::get<std::string>(argument);
    sought.push_back(caseCounts ? fragment : "(?i)" + RE2::QuoteMeta(fragment));
  }
  if (caseCounts) {
    return std::make_unique<const ExactFragments>(std::move(sought));
  }
  return std::make_unique<const RegexSearch>(sought);
}

std::unique_ptr<const Predicate> makeRegexSearch(const std::vector<Value>& arguments) {
  return std::make_unique<const RegexSearch>(std::vector{std::get<std::string>(arguments.at(0))});
}

}  // namespace henge
