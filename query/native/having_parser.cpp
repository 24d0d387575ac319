// Having specs. They have two values: `not` of a comparison with null is true.
#include "query/expression/families/extraction.hpp"
#include "query/native/common_fields.hpp"
#include "query/native/extraction_parser.hpp"
#include "query/native/filter_parser.hpp"

namespace henge::native {
namespace {

enum class HavingType : std::uint8_t { Greater, Less, Equal, And, Or, Not, Filter, Selector, Always, Never };

Expr readComparison(const JsonField& having, HavingType type, const std::vector<std::string>& outputs) {
  auto subject = Expr::column(readOutputName(having["aggregation"], outputs));
  if (type == HavingType::Equal) {
    return conditions::oneOfOrNull(subject, {having["value"].present() ? having["value"].number() : Value()});
  }
  const conditions::Edge edge{having["value"].number(), true};
  return type == HavingType::Greater ? conditions::within(std::move(subject), edge, {})
                                     : conditions::within(std::move(subject), {}, edge);
}

/// Unlike the selector filter, it takes null and the empty string for the same, and extracts nothing from
/// null.
Expr readDimensionSelector(const JsonField& having) {
  const auto column = Expr::column(having["dimension"].text());
  const auto function = having["extractionFn"];
  const auto text = function.present() ? readExtraction(function, column) : extraction::asText(column);
  const auto value = having["value"].textOr("");
  if (value.empty()) {
    return conditions::anyOf({conditions::isNull(column), conditions::oneOfOrNull(text, {Value(), value})});
  }
  return conditions::allOf(
      {conditions::negate(conditions::isNull(column)), conditions::oneOf(text, {value})});
}

}  // namespace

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
  switch (const auto type = field.required()["type"].choose(kTypes)) {
    case And:
    case Or: {
      std::vector<Expr> parts;
      for (const auto& part : field["havingSpecs"].items()) {
        parts.push_back(readHaving(part, outputs));
      }
      return type == And ? conditions::allOf(std::move(parts)) : conditions::anyOf(std::move(parts));
    }
    case Not:
      return conditions::negate(readHaving(field["havingSpec"], outputs));
    case Filter:
      return conditions::isTrue(readFilter(field["filter"]));
    case Selector:
      return conditions::isTrue(readDimensionSelector(field));
    case Always:
      return conditions::allOf({});
    case Never:
      return conditions::anyOf({});
    default:
      return conditions::isTrue(readComparison(field, type, outputs));
  }
}

}  // namespace henge::native
