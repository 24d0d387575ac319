#include "query/filter/predicate.hpp"

#include <map>
#include <set>

#include "base/text.hpp"
#include "query/filter/array_tests.hpp"
#include "query/filter/conditions.hpp"
#include "query/filter/like_pattern.hpp"
#include "query/filter/text_search.hpp"
#include "segment/kernels.hpp"

namespace henge {
namespace {

class OneOf final : public Predicate {
 public:
  explicit OneOf(const std::vector<Value>& values) {
    for (const auto& value : values) {
      const auto* text = std::get_if<std::string>(&value);
      if (text != nullptr) {
        texts_.insert(*text);
      }
      if (const auto number = exactNumber(value)) {
        numbers_.insert(*number);
        comparesNumbers_ = comparesNumbers_ || text == nullptr;
      }
    }
  }

  [[nodiscard]] bool matches(std::string_view text) const override {
    const auto number = comparesNumbers_ ? exactNumber(parseNumber(text)) : std::nullopt;
    return texts_.contains(text) || (number && numbers_.contains(*number));
  }

  [[nodiscard]] std::vector<Range> matchingIds(const Dictionary& dictionary) const override {
    if (comparesNumbers_ || !dictionary.isSorted() || texts_.size() > dictionary.size()) {
      return Predicate::matchingIds(dictionary);
    }
    std::vector<Range> ranges;
    for (const auto& text : texts_) {
      if (const auto id = dictionary.lowerBound(text); id < dictionary.size() && dictionary[id] == text) {
        appendIds(ranges, {id, id + 1});
      }
    }
    return ranges;
  }

  [[nodiscard]] std::optional<std::vector<NumberRange>> matchingNumbers() const override {
    std::vector<NumberRange> ranges;
    ranges.reserve(numbers_.size());
    for (const auto number : numbers_) {
      ranges.push_back({number, number});
    }
    return ranges;
  }

 private:
  std::set<std::string, std::less<>> texts_;
  std::set<ExactNumber> numbers_;
  bool comparesNumbers_ = false;
};

/// Text that holds no number lies below every number, as a value and as an edge.
class NumbersWithin final : public Predicate {
 public:
  /// The ranges ascend, and do not touch.
  explicit NumbersWithin(std::vector<NumberRange> ranges) : ranges_(std::move(ranges)) {}

  [[nodiscard]] bool matches(std::string_view text) const override {
    const auto number = exactNumber(parseNumber(text));
    if (!number) {
      return !ranges_.empty() && ranges_[0].least == NumberRange().least;
    }
    const auto range = std::ranges::lower_bound(ranges_, *number, {}, &NumberRange::most);
    return range != ranges_.end() && (range->leastOpen ? *number > range->least : *number >= range->least) &&
           (!range->mostOpen || *number < range->most);
  }

  [[nodiscard]] std::optional<std::vector<NumberRange>> matchingNumbers() const override { return ranges_; }

 private:
  std::vector<NumberRange> ranges_;
};

NumberRange numbersBetween(const conditions::Edge& lower, const conditions::Edge& upper) {
  NumberRange range;
  if (const auto least = exactNumber(lower.value)) {
    range.least = *least;
    range.leastOpen = lower.open;
  }
  if (!isNull(upper.value)) {
    const auto most = exactNumber(upper.value);
    range.most = most.value_or(NumberRange().least);
    range.mostOpen = upper.open || !most;
  }
  return range;
}

class TextsWithin final : public Predicate {
 public:
  TextsWithin(conditions::Edge lower, conditions::Edge upper, Ordering ordering)
      : lower_(std::move(lower)), upper_(std::move(upper)), ordering_(ordering) {}

  [[nodiscard]] bool matches(std::string_view text) const override {
    const auto inside = [&](const conditions::Edge& edge, std::weak_ordering side) {
      const auto* limit = std::get_if<std::string>(&edge.value);
      const auto order = limit != nullptr ? compareText(text, *limit, ordering_) : side;
      return order == side || (order == 0 && !edge.open);
    };
    return inside(lower_, std::weak_ordering::greater) && inside(upper_, std::weak_ordering::less);
  }

  [[nodiscard]] std::vector<Range> matchingIds(const Dictionary& dictionary) const override {
    if (!dictionary.isSorted() || ordering_ > Ordering::Lexicographic) {
      return Predicate::matchingIds(dictionary);
    }
    const auto idAt = [&](const Value& edge, bool past, std::uint32_t unlimited) {
      const auto* limit = std::get_if<std::string>(&edge);
      if (limit == nullptr) {
        return unlimited;
      }
      return dictionary.lowerBound(past ? *limit + '\0' : *limit);
    };
    std::vector<Range> ranges;
    appendIds(ranges,
              {idAt(lower_.value, lower_.open, 1), idAt(upper_.value, !upper_.open, dictionary.size())});
    return ranges;
  }

  [[nodiscard]] std::optional<std::vector<NumberRange>> matchingNumbers() const override {
    if (ordering_ != Ordering::Numeric) {
      return std::nullopt;
    }
    return std::vector{numbersBetween(lower_, upper_)};
  }

 private:
  conditions::Edge lower_;
  conditions::Edge upper_;
  Ordering ordering_;
};

class Truth final : public Predicate {
 public:
  [[nodiscard]] bool matches(std::string_view text) const override {
    return text.size() == 4 && lowerCase(text) == "true";
  }

  [[nodiscard]] std::optional<std::vector<NumberRange>> matchingNumbers() const override {
    return std::vector{NumberRange{.least = 0, .leastOpen = true}};
  }
};

std::unique_ptr<const Predicate> makeTruth(const std::vector<Value>& /*arguments*/) {
  return std::make_unique<const Truth>();
}

std::unique_ptr<const Predicate> makeOneOf(const std::vector<Value>& arguments) {
  return std::make_unique<const OneOf>(arguments);
}

std::unique_ptr<const Predicate> makeWithin(const std::vector<Value>& arguments) {
  const auto number = [&](std::size_t at) { return std::get<std::int64_t>(arguments.at(at)); };
  const conditions::Edge lower{arguments.at(0), number(1) != 0};
  const conditions::Edge upper{arguments.at(2), number(3) != 0};
  if (std::holds_alternative<std::string>(lower.value) || std::holds_alternative<std::string>(upper.value)) {
    return std::make_unique<const TextsWithin>(lower, upper, static_cast<Ordering>(number(4)));
  }
  return std::make_unique<const NumbersWithin>(std::vector{numbersBetween(lower, upper)});
}

std::unique_ptr<const Predicate> makeWithinIntervals(const std::vector<Value>& arguments) {
  std::vector<NumberRange> ranges;
  for (std::size_t at = 0; at + 1 < arguments.size(); at += 2) {
    ranges.push_back(numbersBetween({arguments[at]}, {arguments[at + 1], true}));
  }
  return std::make_unique<const NumbersWithin>(std::move(ranges));
}

const auto& allPredicates() {
  static const std::map<std::string_view, std::unique_ptr<const Predicate> (*)(const std::vector<Value>&)>
      kTests{{"in", makeOneOf},
             {"within", makeWithin},
             {"within_intervals", makeWithinIntervals},
             {"array_within", makeScalarAsArray},
             {"has_element", makeOneOf},
             {"matches_like", makeLikePattern},
             {"has_fragments", makeFragmentSearch},
             {"has_match", makeRegexSearch},
             {"is_match", makeRegexMatch},
             {"holds", makeTruth}};
  return kTests;
}

}  // namespace

std::vector<Range> Predicate::matchingIds(const Dictionary& dictionary) const {
  const auto part = requiredPart().substr(0, kLongestComparedPart);
  const auto* end = dictionary[dictionary.size() - 1].end();
  std::vector<Range> ranges;
  for (std::uint32_t id = 1; id < dictionary.size(); ++id) {
    if (!part.empty()) {
      // Entries lie end to end, so what is found may also straddle two.
      const std::string_view rest(dictionary[id].begin(), end);
      const auto found = kernels::find(rest, part);
      if (found == std::string_view::npos) {
        break;
      }
      while (dictionary[id].end() <= &rest[found]) {
        ++id;
      }
    }
    if (matches(dictionary[id])) {
      appendIds(ranges, {id, id + 1});
    }
  }
  return ranges;
}

bool isPredicate(const Expr& expr) {
  return expr.kind == Expr::Kind::Call && allPredicates().contains(expr.name) && !expr.arguments.empty();
}

std::vector<Value> literalsOf(const Expr& test) {
  std::vector<Value> literals;
  for (const auto& argument : std::span(test.arguments).subspan(1)) {
    literals.push_back(argument.value);
  }
  return literals;
}

std::unique_ptr<const Predicate> makePredicate(std::string_view name, const std::vector<Value>& arguments) {
  return allPredicates().at(name)(arguments);
}

}  // namespace henge
