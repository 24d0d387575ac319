#include "query/sql/request/parameters.hpp"

#include "base/iso_time.hpp"
#include "base/text.hpp"
#include "query/expression/preparation.hpp"

namespace henge::sql {
namespace {

TypeKind naturalKindOf(const Value& value) {
  if (std::holds_alternative<std::int64_t>(value)) {
    return TypeKind::Bigint;
  }
  return std::holds_alternative<double>(value) ? TypeKind::Double : TypeKind::Varchar;
}

Value parameterAsBoolean(const Value& value) {
  const auto text = lowerCase(std::get<std::string>(convert(value, ValueType::String)));
  if (text == "true" || text == "1") {
    return 1;
  }
  return text == "false" || text == "0" ? Value(0) : Value();
}

Value parameterAsTime(const Value& value, TypeKind kind, const TimeZone& zone) {
  std::optional<Timestamp> time;
  if (const auto* text = std::get_if<std::string>(&value)) {
    time = tryParseTime(trim(*text), zone);
  } else if (const auto millis = std::get<std::int64_t>(convert(value, ValueType::Long));
             kEternity.contains(fromMillis(millis))) {
    time = zone.toInstant(LocalTime(Millis(millis)));
  }
  if (time && kind == TypeKind::Date) {
    time = zone.toInstant(midnightOf(dateOf(zone.toLocal(*time))));
  }
  return time ? Value(toMillis(*time)) : Value();
}

/// Throws InvalidInput.
Value parameterAs(const Value& value, TypeKind kind, const TimeZone& zone) {
  if (isNull(value)) {
    return value;
  }
  Value converted;
  if (kind == TypeKind::Boolean) {
    converted = parameterAsBoolean(value);
  } else if (isTime(kind)) {
    converted = parameterAsTime(value, kind, zone);
  } else if (isNumber(kind) || kind == TypeKind::Varchar) {
    converted = convert(value, valueTypeOf({kind}));
  }
  if (isNull(converted)) {
    fail(ErrorKind::InvalidInput, "[{}] is not a value of type {}",
         excerpt(std::get<std::string>(convert(value, ValueType::String))), nameOf({kind}));
  }
  return converted;
}

/// A number with a fraction is a double, like one that is written out, so that it equals what was stored.
TypeKind literalKindOf(TypeKind declared) {
  return declared == TypeKind::Float ? TypeKind::Double : declared;
}

Typed arrayParameter(std::vector<Value> elements, TypeKind declared, const TimeZone& zone) {
  // In a condition, each element may become a term.
  Preparation::addTerms(elements.size());
  auto kind = literalKindOf(declared);
  for (const auto& element : elements) {
    if (declared == TypeKind::Null && !isNull(element)) {
      kind = std::max(kind, naturalKindOf(element));
    }
  }
  kind = kind == TypeKind::Null ? TypeKind::Varchar : kind;
  for (auto& element : elements) {
    element = parameterAs(element, kind, zone);
  }
  return {Expr::array(elements, valueTypeOf({kind})), {TypeKind::Array, kind}};
}

/// As in Druid, a null has no type, whatever it was sent as.
Typed constantOfParameter(const Parameter& parameter, const TimeZone& zone) {
  if (parameter.elements) {
    return arrayParameter(*parameter.elements, parameter.type.element, zone);
  }
  if (isNull(parameter.value)) {
    return {};
  }
  const auto declared = parameter.type.kind;
  const auto kind = declared == TypeKind::Null ? naturalKindOf(parameter.value) : literalKindOf(declared);
  return {Expr::literal(parameterAs(parameter.value, kind, zone)), {kind}};
}

}  // namespace

std::vector<Typed> bindParameters(std::span<const Parameter> parameters, std::span<const ast::Position> marks,
                                  const Settings& settings) {
  std::vector<Typed> constants;
  for (std::size_t at = 0; at < marks.size(); ++at) {
    if (at == parameters.size()) {
      ast::failAt(marks[at], "No value bound for parameter (position [{}])", at + 1);
    }
    auto constant = attempt([&] { return constantOfParameter(parameters[at], settings.zone); });
    if (!constant.ok()) {
      ast::failAt(marks[at], "Parameter {}: {}", at + 1, constant.error().what());
    }
    constants.push_back(std::move(constant.value()));
  }
  return constants;
}

}  // namespace henge::sql
