#include "query/filter/array_tests.hpp"

#include <algorithm>

#include "base/array.hpp"
#include "base/error.hpp"

namespace henge {
namespace {

using Elements = std::vector<Value>;

/// Null comes first. Beside a number, text is the number that it holds, or else below all numbers.
std::weak_ordering compareElements(const Value& left, const Value& right) {
  if (isNull(left) || isNull(right)) {
    return !isNull(left) <=> !isNull(right);
  }
  if (std::holds_alternative<std::string>(left) && std::holds_alternative<std::string>(right)) {
    return std::get<std::string>(left) <=> std::get<std::string>(right);
  }
  const auto one = exactNumber(left);
  const auto other = exactNumber(right);
  if (one == other) {
    return std::weak_ordering::equivalent;
  }
  return one < other ? std::weak_ordering::less : std::weak_ordering::greater;
}

struct ArrayEdge {
  std::optional<Elements> elements;
  bool open = false;

  [[nodiscard]] bool admits(const Elements& array, std::weak_ordering side) const {
    const auto order =
        elements ? std::lexicographical_compare_three_way(array.begin(), array.end(), elements->begin(),
                                                          elements->end(), compareElements)
                 : side;
    return order == side || (order == 0 && !open);
  }
};

ArrayTest arraysWithin(const std::vector<Value>& arguments, bool edgesAreArrays) {
  const auto edgeAt = [&](std::size_t at) {
    ArrayEdge edge{std::nullopt, std::get<std::int64_t>(arguments.at(at + 1)) != 0};
    if (const auto& value = arguments[at]; !isNull(value)) {
      edge.elements = edgesAreArrays
                          ? decodeArray(std::get<std::string>(value),
                                        static_cast<ValueType>(std::get<std::int64_t>(arguments.at(4))))
                          : Elements{value};
    }
    return edge;
  };
  return [lower = edgeAt(0), upper = edgeAt(2)](const Elements& array) {
    return lower.admits(array, std::weak_ordering::greater) && upper.admits(array, std::weak_ordering::less);
  };
}

std::optional<bool> anyElementHolds(const Elements& array) {
  static const auto kTruth = makePredicate("holds", {});
  const auto holds = [](const Value& element) {
    const auto* text = std::get_if<std::string>(&element);
    return text != nullptr ? kTruth->matches(*text) : exactNumber(element) > 0;
  };
  if (std::ranges::any_of(array, holds)) {
    return true;
  }
  return std::ranges::any_of(array, isNull) ? std::nullopt : std::optional(false);
}

class ScalarAsArray final : public Predicate {
 public:
  explicit ScalarAsArray(ArrayTest test) : test_(std::move(test)) {}

  [[nodiscard]] bool matches(std::string_view text) const override {
    return test_({std::string(text)}) == true;
  }

 private:
  ArrayTest test_;
};

}  // namespace

ArrayTest makeArrayTest(std::string_view name, const std::vector<Value>& arguments) {
  if (name == "in") {
    return [](const Elements&) { return false; };
  }
  if (name == "within" || name == "array_within") {
    return arraysWithin(arguments, name == "array_within");
  }
  if (name == "has_element") {
    return [sought = arguments](const Elements& array) {
      const auto areSame = [](const Value& left, const Value& right) {
        return compareElements(left, right) == 0;
      };
      return std::ranges::find_first_of(array, sought, areSame) != array.end();
    };
  }
  if (name == "holds") {
    return anyElementHolds;
  }
  fail(ErrorKind::InvalidInput,
       "The filters [like], [regex], [search] and [interval] cannot test an array; unnest it first");
}

std::unique_ptr<const Predicate> makeScalarAsArray(const std::vector<Value>& arguments) {
  return std::make_unique<const ScalarAsArray>(arraysWithin(arguments, true));
}

}  // namespace henge
