#include "query/native/filter_parser.hpp"

#include <algorithm>

#include "base/array.hpp"
#include "base/json_time.hpp"
#include "query/expression/parser.hpp"
#include "query/expression/preparation.hpp"
#include "query/native/common_fields.hpp"
#include "query/native/dimension_parser.hpp"
#include "query/native/extraction_parser.hpp"

namespace henge::native {
namespace {

using conditions::Edge;

constexpr std::size_t kUsualTermsOfFilter = 4;

/// For the older filters, which compare text.
Expr readSubject(const JsonField& filter) {
  auto column = Expr::column(filter["dimension"].text());
  return filter["extractionFn"].present() ? readExtraction(filter["extractionFn"], std::move(column))
                                          : column;
}

/// For the typed filters.
Expr readTestedColumn(const JsonField& filter) {
  filter["extractionFn"].refuseIfSet();
  return Expr::column(filter["column"].text());
}

/// An array is its bytes.
Value readTyped(const JsonField& field, ValueType type) {
  if (!field.present()) {
    return {};
  }
  if (!isArray(type)) {
    return convert(isNumeric(type) ? field.number() : field.scalar(), type);
  }
  std::vector<Value> elements;
  for (const auto& item : field.isArray() ? field.items() : std::vector{field}) {
    elements.push_back(readTyped(item, elementTypeOf(type)));
  }
  return encodeArray(elements, elementTypeOf(type));
}

/// These values are literals of the expression language, which has no floats.
ValueType readMatchType(const JsonField& field) {
  const auto type = readValueType(field);
  return type == ValueType::Float ? ValueType::Double : type;
}

Expr readSelector(const JsonField& filter) {
  return conditions::oneOfOrNull(readSubject(filter), {readTextOrNull(filter["value"])});
}

Expr readExtractionFilter(const JsonField& filter) {
  return conditions::oneOfOrNull(readExtractionOf(filter, Expr::column(filter["dimension"].text())),
                                 {readTextOrNull(filter["value"])});
}

Expr readEquals(const JsonField& filter) {
  const auto type = readMatchType(filter["matchValueType"]);
  const auto value = readTyped(filter["matchValue"].required(), type);
  return isArray(type)
             ? conditions::arrayWithin(readTestedColumn(filter), {value}, {value}, elementTypeOf(type))
             : conditions::oneOf(readTestedColumn(filter), {value});
}

Expr readIn(const JsonField& filter) {
  return conditions::oneOfOrNull(readSubject(filter), readTextsOrNulls(filter["values"]));
}

Expr readTypedIn(const JsonField& filter) {
  const auto type = readValueType(filter["matchValueType"]);
  if (isArray(type)) {
    filter["matchValueType"].reject("cannot be an array");
  }
  if (filter["values"].present() == filter["sortedValues"].present()) {
    filter.reject("needs either [values] or [sortedValues]");
  }
  const auto items = filter[filter["values"].present() ? "values" : "sortedValues"].items();
  Preparation::addTerms(items.size());
  std::vector<Value> values;
  values.reserve(items.size());
  for (const auto& item : items) {
    values.push_back(readTyped(item, type));
  }
  return conditions::oneOfOrNull(readTestedColumn(filter), std::move(values));
}

Expr readArrayContains(const JsonField& filter) {
  const auto type = readMatchType(filter["elementMatchValueType"]);
  auto element = readTyped(filter["elementMatchValue"], type);
  if (isArray(type) && !isNull(element)) {
    const auto elements = decodeArray(std::get<std::string>(element), elementTypeOf(type));
    if (elements.size() != 1) {
      return conditions::oneOf(readTestedColumn(filter), {});
    }
    element = elements[0];
  }
  return conditions::hasElement(readTestedColumn(filter), std::move(element));
}

void requireAnEdge(const JsonField& filter) {
  if (!filter["lower"].present() && !filter["upper"].present()) {
    filter.reject("needs a lower or an upper bound");
  }
}

/// Unlike `range`, the older filters take null text for the smallest value. A null number is unknown.
Expr withNullTextSmallest(const Expr& subject, Expr test, bool hasLower) {
  auto forText = hasLower ? conditions::isTrue(test) : conditions::anyOf({conditions::isNull(subject), test});
  return conditions::byType(subject, std::move(forText), std::move(test));
}

Expr readBound(const JsonField& filter) {
  requireAnEdge(filter);
  const auto subject = readSubject(filter);
  const Edge lower{readTextOrNull(filter["lower"]), filter["lowerStrict"].flagOr(false)};
  const Edge upper{readTextOrNull(filter["upper"]), filter["upperStrict"].flagOr(false)};
  const auto ordering =
      readOrderingOr(filter["ordering"],
                     filter["alphaNumeric"].flagOr(false) ? Ordering::Alphanumeric : Ordering::Lexicographic);
  return withNullTextSmallest(subject, conditions::within(subject, lower, upper, ordering),
                              !isNull(lower.value));
}

std::vector<JsonField> someItemsOf(const JsonField& list) {
  auto items = list.required().items();
  if (items.empty()) {
    list.reject("must not be empty");
  }
  return items;
}

Expr readIntervalFilter(const JsonField& filter) {
  const auto subject = readSubject(filter);
  // Two edges each, in the test for text and in that for numbers.
  Preparation::addTerms(4 * someItemsOf(filter["intervals"]).size());
  return withNullTextSmallest(subject,
                              conditions::withinIntervals(subject, readIntervals(filter["intervals"])), true);
}

Expr readRange(const JsonField& filter) {
  requireAnEdge(filter);
  const auto type = readMatchType(filter["matchValueType"]);
  const Edge lower{readTyped(filter["lower"], type), filter["lowerOpen"].flagOr(false)};
  const Edge upper{readTyped(filter["upper"], type), filter["upperOpen"].flagOr(false)};
  return isArray(type) ? conditions::arrayWithin(readTestedColumn(filter), lower, upper, elementTypeOf(type))
                       : conditions::within(readTestedColumn(filter), lower, upper);
}

Expr readLike(const JsonField& filter) {
  auto escape = filter["escape"].textOr("");
  const auto startsLetter = [](char byte) { return (static_cast<std::uint8_t>(byte) & 0xC0U) != 0x80U; };
  if (std::ranges::count_if(escape, startsLetter) > 1) {
    filter["escape"].reject("must be one character");
  }
  return conditions::like(readSubject(filter), filter["pattern"].text(), std::move(escape));
}

Expr readColumnComparison(const JsonField& filter) {
  auto test = Expr::call("share_value", {});
  for (const auto& dimension : filter["dimensions"].items()) {
    test.arguments.push_back(readDimension(dimension).expr);
  }
  if (test.arguments.size() < 2) {
    filter["dimensions"].reject("must list at least two dimensions");
  }
  return test;
}

std::vector<Expr> readJoinedFilters(const JsonField& filter) {
  std::vector<Expr> parts;
  std::ranges::transform(someItemsOf(filter["fields"]), std::back_inserter(parts), readFilter);
  return parts;
}

Expr readNot(const JsonField& filter) {
  return conditions::negate(readFilter(filter["field"]));
}

}  // namespace

Expr readFilter(const JsonField& field) {
  static const Choices<Expr (*)(const JsonField&)> kFilters{
      {"selector", readSelector},
      {"equals", readEquals},
      {"null", [](const JsonField& filter) { return conditions::isNull(readTestedColumn(filter)); }},
      {"in", readIn},
      {"inType", readTypedIn},
      {"bound", readBound},
      {"range", readRange},
      {"interval", readIntervalFilter},
      {"like", readLike},
      {"regex",
       [](const JsonField& filter) { return readRegexTest(filter["pattern"], readSubject(filter)); }},
      {"search",
       [](const JsonField& filter) { return readSearchTest(filter["query"], readSubject(filter)); }},
      {"columnComparison", readColumnComparison},
      {"arrayContainsElement", readArrayContains},
      {"expression",
       [](const JsonField& filter) {
         return conditions::holds(filter["expression"].parsed(parseExpression));
       }},
      {"extraction", readExtractionFilter},
      {"and", [](const JsonField& filter) { return conditions::allOf(readJoinedFilters(filter)); }},
      {"or", [](const JsonField& filter) { return conditions::anyOf(readJoinedFilters(filter)); }},
      {"not", readNot},
      {"istrue", [](const JsonField& filter) { return conditions::isTrue(readFilter(filter["field"])); }},
      {"isfalse", [](const JsonField& filter) { return conditions::isTrue(readNot(filter)); }},
      {"true", [](const JsonField&) { return conditions::allOf({}); }},
      {"false", [](const JsonField&) { return conditions::anyOf({}); }},
  };
  Preparation::addTerms(kUsualTermsOfFilter);
  return field.required()["type"].choose(kFilters)(field);
}

std::optional<Expr> readOptionalFilter(const JsonField& field) {
  return field.present() ? std::optional(readFilter(field)) : std::nullopt;
}

}  // namespace henge::native
