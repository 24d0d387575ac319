#include "query/native/filter_parser.hpp"

#include <algorithm>

#include "query/filter/conditions.hpp"

namespace henge::native {
namespace {

using conditions::Edge;

Expr readSubject(const JsonField& filter, std::string_view key) {
  filter["extractionFn"].refuseIfSet();
  return Expr::column(filter[key].text());
}

Value readTextOrNull(const JsonField& field) {
  return convert(field.scalar(), ValueType::String);
}

Value readTyped(const JsonField& field, ValueType type) {
  if (!field.present()) {
    return {};
  }
  return convert(isNumeric(type) ? field.number() : field.scalar(), type);
}

/// A null among the values matches null rows, which makes the test two-valued.
Expr oneOfOrNull(const Expr& subject, std::vector<Value> values) {
  if (std::erase(values, Value()) == 0) {
    return conditions::oneOf(subject, values);
  }
  if (values.empty()) {
    return conditions::isNull(subject);
  }
  return conditions::anyOf({conditions::isNull(subject), conditions::oneOf(subject, values)});
}

Expr readSelector(const JsonField& filter) {
  return oneOfOrNull(readSubject(filter, "dimension"), {readTextOrNull(filter["value"])});
}

Expr readEquals(const JsonField& filter) {
  const auto type = readValueType(filter["matchValueType"]);
  return conditions::oneOf(readSubject(filter, "column"), {readTyped(filter["matchValue"].required(), type)});
}

Expr readIn(const JsonField& filter) {
  std::vector<Value> values;
  for (const auto& item : filter["values"].required().items()) {
    values.push_back(readTextOrNull(item));
  }
  return oneOfOrNull(readSubject(filter, "dimension"), std::move(values));
}

void requireAnEdge(const JsonField& filter) {
  if (!filter["lower"].present() && !filter["upper"].present()) {
    filter.reject("needs a lower or an upper bound");
  }
}

/// Unlike `range`, this older filter takes null text for the smallest value. A null number is unknown.
Expr readBound(const JsonField& filter) {
  requireAnEdge(filter);
  const auto subject = readSubject(filter, "dimension");
  const Edge lower{readTextOrNull(filter["lower"]), filter["lowerStrict"].flagOr(false)};
  const Edge upper{readTextOrNull(filter["upper"]), filter["upperStrict"].flagOr(false)};
  const auto ordering =
      readOrderingOr(filter["ordering"],
                     filter["alphaNumeric"].flagOr(false) ? Ordering::Alphanumeric : Ordering::Lexicographic);
  auto test = conditions::within(subject, lower, upper, ordering);
  auto forText =
      isNull(lower.value) ? conditions::anyOf({conditions::isNull(subject), test}) : conditions::isTrue(test);
  return conditions::byType(subject, std::move(forText), std::move(test));
}

Expr readRange(const JsonField& filter) {
  requireAnEdge(filter);
  const auto type = readValueType(filter["matchValueType"]);
  return conditions::within(readSubject(filter, "column"),
                            {readTyped(filter["lower"], type), filter["lowerOpen"].flagOr(false)},
                            {readTyped(filter["upper"], type), filter["upperOpen"].flagOr(false)});
}

Expr readLike(const JsonField& filter) {
  auto escape = filter["escape"].textOr("");
  const auto startsLetter = [](char byte) { return (static_cast<std::uint8_t>(byte) & 0xC0U) != 0x80U; };
  if (std::ranges::count_if(escape, startsLetter) > 1) {
    filter["escape"].reject("must be one character");
  }
  return conditions::like(readSubject(filter, "dimension"), filter["pattern"].text(), std::move(escape));
}

template <class Read>
std::vector<Expr> readEach(const JsonField& list, Read read) {
  std::vector<Expr> parts;
  for (const auto& item : list.required().items()) {
    parts.push_back(read(item));
  }
  if (parts.empty()) {
    list.reject("must not be empty");
  }
  return parts;
}

enum class HavingType : std::uint8_t { Greater, Less, Equal, And, Or, Not, Filter, Selector, Always, Never };

Expr readComparison(const JsonField& having, HavingType type, const std::vector<std::string>& outputs) {
  auto subject = Expr::column(readOutputName(having["aggregation"], outputs));
  if (type == HavingType::Equal) {
    return oneOfOrNull(subject, {having["value"].present() ? having["value"].number() : Value()});
  }
  const Edge edge{having["value"].number(), true};
  return type == HavingType::Greater ? conditions::within(std::move(subject), edge, {})
                                     : conditions::within(std::move(subject), {}, edge);
}

}  // namespace

Expr readFilter(const JsonField& field) {
  static const Choices<Expr (*)(const JsonField&)> kFilters{
      {"selector", readSelector},
      {"equals", readEquals},
      {"null", [](const JsonField& filter) { return conditions::isNull(readSubject(filter, "column")); }},
      {"in", readIn},
      {"bound", readBound},
      {"range", readRange},
      {"like", readLike},
      {"and",
       [](const JsonField& filter) { return conditions::allOf(readEach(filter["fields"], readFilter)); }},
      {"or",
       [](const JsonField& filter) { return conditions::anyOf(readEach(filter["fields"], readFilter)); }},
      {"not", [](const JsonField& filter) { return conditions::negate(readFilter(filter["field"])); }},
      {"true", [](const JsonField&) { return conditions::allOf({}); }},
      {"false", [](const JsonField&) { return conditions::anyOf({}); }},
  };
  return field.required()["type"].choose(kFilters)(field);
}

std::optional<Expr> readOptionalFilter(const JsonField& field) {
  return field.present() ? std::optional(readFilter(field)) : std::nullopt;
}

Expr readHaving(const JsonField& field, const std::vector<std::string>& outputs) {
  using enum HavingType;
  static const Choices<HavingType> kTypes{{"greaterThan", Greater},
                                          {"lessThan", Less},
                                          {"equalTo", Equal},
                                          {"and", And},
                                          {"or", Or},
                                          {"not", Not},
                                          {"filter", Filter},
                                          {"dimSelector", Selector},
                                          {"always", Always},
                                          {"never", Never}};
  const auto readPart = [&](const JsonField& part) { return readHaving(part, outputs); };
  // Having specs have two values: `not` of a comparison with null is true.
  switch (const auto type = field.required()["type"].choose(kTypes)) {
    case And:
      return conditions::allOf(readEach(field["havingSpecs"], readPart));
    case Or:
      return conditions::anyOf(readEach(field["havingSpecs"], readPart));
    case Not:
      return conditions::negate(readPart(field["havingSpec"]));
    case Filter:
      return conditions::isTrue(readFilter(field["filter"]));
    case Selector:
      return conditions::isTrue(readSelector(field));
    case Always:
      return conditions::allOf({});
    case Never:
      return conditions::anyOf({});
    default:
      return conditions::isTrue(readComparison(field, type, outputs));
  }
}

Expr readSearchSpec(const JsonField& field, Expr subject) {
  enum class Type : std::uint8_t { Contains, Insensitive, Fragment, Regex, All };
  static const Choices<Type> kTypes{{"contains", Type::Contains},
                                    {"insensitive_contains", Type::Insensitive},
                                    {"fragment", Type::Fragment},
                                    {"regex", Type::Regex},
                                    {"all", Type::All}};
  const auto type = field.required()["type"].choose(kTypes);
  if (type == Type::All) {
    return conditions::hasFragments(std::move(subject), {}, true);
  }
  if (type == Type::Regex) {
    return conditions::hasMatch(std::move(subject), field["pattern"].text());
  }
  const auto sought = field[type == Type::Fragment ? "values" : "value"];
  if (!sought.present()) {
    return conditions::oneOf(std::move(subject), {});
  }
  return conditions::hasFragments(std::move(subject),
                                  type == Type::Fragment ? sought.texts() : std::vector{sought.text()},
                                  type != Type::Insensitive && field["caseSensitive"].flagOr(false));
}

Ordering readOrderingOr(const JsonField& field, Ordering fallback) {
  static const Choices<Ordering> kOrderings{{"lexicographic", Ordering::Lexicographic},
                                            {"numeric", Ordering::Numeric},
                                            {"alphanumeric", Ordering::Alphanumeric},
                                            {"strlen", Ordering::Strlen},
                                            {"version", Ordering::Version},
                                            {"natural", Ordering::Natural}};
  return (field.isObject() ? field["type"] : field).chooseOr(kOrderings, fallback);
}

ValueType readValueType(const JsonField& field) {
  static const Choices<ValueType> kTypes{{"STRING", ValueType::String},
                                         {"LONG", ValueType::Long},
                                         {"FLOAT", ValueType::Float},
                                         {"DOUBLE", ValueType::Double},
                                         {"ARRAY<STRING>", ValueType::StringArray},
                                         {"ARRAY<LONG>", ValueType::LongArray},
                                         {"ARRAY<FLOAT>", ValueType::DoubleArray},
                                         {"ARRAY<DOUBLE>", ValueType::DoubleArray}};
  return field.choose(kTypes);
}

std::string readOutputName(const JsonField& field, const std::vector<std::string>& outputs) {
  auto name = field.text();
  if (std::ranges::find(outputs, name) == outputs.end()) {
    field.reject(fmt::format(
        "[{}] is not a dimension, an aggregator or an earlier post-aggregator of the query", excerpt(name)));
  }
  return name;
}

}  // namespace henge::native
