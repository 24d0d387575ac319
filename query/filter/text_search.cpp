#include "query/filter/text_search.hpp"

#include <algorithm>

#include "query/filter/regex.hpp"

namespace henge {
namespace {

class ExactFragments final : public Predicate {
 public:
  explicit ExactFragments(std::vector<std::string> fragments) : fragments_(std::move(fragments)) {}

  [[nodiscard]] bool matches(std::string_view text) const override {
    return std::ranges::all_of(fragments_,
                               [&](const auto& fragment) { return findPart(text, fragment) != text.npos; });
  }

 private:
  [[nodiscard]] std::string_view requiredPart() const override {
    return fragments_.empty() ? std::string_view() : fragments_[0];
  }

  std::vector<std::string> fragments_;
};

class RegexSearch final : public Predicate {
 public:
  explicit RegexSearch(const std::vector<std::string>& patterns, RE2::Anchor anchor = RE2::UNANCHORED)
      : anchor_(anchor) {
    std::ranges::transform(patterns, std::back_inserter(regexes_), compileRegex);
  }

  [[nodiscard]] bool matches(std::string_view text) const override {
    return std::ranges::all_of(regexes_,
                               [&](const auto& regex) { return matchRegex(*regex, text, anchor_); });
  }

 private:
  std::vector<std::shared_ptr<const RE2>> regexes_;
  RE2::Anchor anchor_;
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

std::unique_ptr<const Predicate> makeRegexMatch(const std::vector<Value>& arguments) {
  return std::make_unique<const RegexSearch>(std::vector{std::get<std::string>(arguments.at(0))},
                                             RE2::ANCHOR_BOTH);
}

}  // namespace henge
