#include "query/sql/functions/casts.hpp"

#include "base/iso_time.hpp"
#include "base/text.hpp"
#include "query/expression/coercion.hpp"

namespace henge::sql {
namespace functions {
namespace {

bool isScalar(TypeKind kind) {
  return kind != TypeKind::Array && kind != TypeKind::Complex && kind != TypeKind::Symbol;
}

bool canCast(const Type& from, const Type& to) {
  if (to.kind == TypeKind::Array) {
    return from.kind == TypeKind::Varchar ||
           (from.kind == TypeKind::Array &&
            (from.element == TypeKind::Null || canCast({from.element}, {to.element})));
  }
  if (!isScalar(from.kind) || !isScalar(to.kind) || to.kind == TypeKind::Null) {
    return false;
  }
  if (from.kind == to.kind || (isTime(from.kind) && isTime(to.kind))) {
    return true;
  }
  const auto isPlain = [](TypeKind kind) { return isNumber(kind) || kind == TypeKind::Varchar; };
  return !isInterval(to.kind) && (isPlain(from.kind) || isPlain(to.kind));
}

Expr castInEngine(Expr expr, ValueType from, ValueType to) {
  if (from == to) {
    return expr;
  }
  // Only `convert` knows floats, and it gives a column of numbers a dictionary.
  if (to == ValueType::Float || to == ValueType::String) {
    return convertedTo(std::move(expr), to);
  }
  return callOf("cast", std::move(expr), std::string(typeName(to)));
}

Expr timeSpelledBy(Expr text, const Settings& settings) {
  const auto known = knownValueOf(text);
  if (!known || isNull(*known)) {
    return callOf("timestamp_parse", std::move(text), Value(), settings.zoneName);
  }
  const auto& spelling = std::get<std::string>(*known);
  const auto time = tryParseTime(trim(spelling), settings.zone);
  if (!time) {
    fail(ErrorKind::InvalidInput, "The text [{}] is not a time such as '2024-01-02 03:04:05'",
         excerpt(spelling));
  }
  return Expr::literal(toMillis(*time));
}

Expr castScalar(Typed value, const Type& type, const Settings& settings) {
  const auto from = value.type.kind;
  if (isTime(from) && type.kind == TypeKind::Varchar) {
    return callOf("timestamp_format", std::move(value.expr),
                  from == TypeKind::Date ? "yyyy-MM-dd" : "yyyy-MM-dd HH:mm:ss", settings.zoneName);
  }
  if (type.kind == TypeKind::Boolean) {
    return callOf("ne", asNumber(std::move(value), settings).expr, 0);
  }
  auto expr = from == TypeKind::Varchar && isTime(type.kind)
                  ? timeSpelledBy(std::move(value.expr), settings)
                  : castInEngine(std::move(value.expr), valueTypeOf(value.type), valueTypeOf(type));
  return type.kind == TypeKind::Date ? floorOfTime(std::move(expr), "P1D", settings) : std::move(expr);
}

Expr castToArray(Typed value, const Type& type, const Settings& settings) {
  if (value.type.kind == TypeKind::Varchar) {
    value = {callOf("mv_to_array", std::move(value.expr)), arrayOf(TypeKind::Varchar)};
  }
  const auto element = Expr::variable("element");
  auto each = castTo({element, {value.type.element}}, {type.element}, settings).expr;
  if (isSameExpr(each, element) || each.isCallOf("cast") || each.isCallOf("convert")) {
    return castInEngine(std::move(value.expr), valueTypeOf(value.type), valueTypeOf(type));
  }
  return callOf("map", Expr::lambda({element}, std::move(each)), std::move(value.expr));
}

std::optional<TypeKind> commonKindOf(TypeKind one, TypeKind other) {
  const auto [narrow, wide] = std::minmax(one, other);
  if (narrow == wide || narrow == TypeKind::Null || (isTime(narrow) && isTime(wide))) {
    return wide;
  }
  if (isNumber(wide)) {
    return wide == TypeKind::Float && narrow > TypeKind::Integer ? TypeKind::Double : wide;
  }
  const bool spells = wide == TypeKind::Varchar || (narrow == TypeKind::Varchar && isTime(wide));
  return spells ? std::optional(TypeKind::Varchar) : std::nullopt;
}

Type commonTypeOfTwo(const Type& one, const Type& other) {
  if (one.kind == TypeKind::Null || other.kind == TypeKind::Null) {
    return one.kind == TypeKind::Null ? other : one;
  }
  const auto kind = commonKindOf(one.kind, other.kind);
  const auto element = commonKindOf(one.element, other.element);
  if (!kind || !element || one.complexName != other.complexName) {
    fail(ErrorKind::InvalidInput, "Values of types {} and {} have no type in common", fullNameOf(one),
         fullNameOf(other));
  }
  return {*kind, *element, one.complexName};
}

}  // namespace

Typed asNumber(Typed value, const Settings& settings) {
  if (isNumber(value.type.kind)) {
    return value;
  }
  if (value.type.kind != TypeKind::Varchar) {
    return castTo(std::move(value), kInteger, settings);
  }
  const auto known = knownValueOf(value.expr);
  if (!known || isNull(*known)) {
    return castTo(std::move(value), kDouble, settings);
  }
  auto number = parseNumber(trim(std::get<std::string>(*known)));
  if (isNull(number)) {
    number = expression::coerce(*known, ValueType::Long);
  }
  const auto& type = std::holds_alternative<double>(number) ? kDouble : kBigint;
  return constantOfType(std::move(number), type);
}

Expr floorOfTime(Expr time, std::string_view period, const Settings& settings) {
  return callOf("timestamp_floor", std::move(time), std::string(period), Value(), settings.zoneName);
}

}  // namespace functions

Typed castTo(Typed value, const Type& type, const Settings& settings) {
  using namespace functions;
  // SQLAlchemy writes COMPLEX without saying which.
  const bool namesNoKind = type.kind == TypeKind::Complex && type.complexName.empty();
  if (value.type == type || (namesNoKind && value.type.kind == TypeKind::Complex)) {
    return value;
  }
  if (value.type.kind == TypeKind::Null) {
    return constantOfType({}, type);
  }
  if (!canCast(value.type, type)) {
    fail(ErrorKind::InvalidInput, "A value of type {} cannot be cast to {}", fullNameOf(value.type),
         fullNameOf(type));
  }
  if (type.kind == TypeKind::Array) {
    const auto array = arrayOf(type.element);
    return folded({castToArray(std::move(value), array, settings), array});
  }
  return folded({castScalar(std::move(value), type, settings), type});
}

Type commonTypeOf(std::span<const Type> types) {
  Type common;
  for (const auto& type : types) {
    common = functions::commonTypeOfTwo(common, type);
  }
  return common;
}

Expr asBoolean(Typed value, std::string_view place, const Settings& settings) {
  const auto kind = value.type.kind;
  // Some clients give every parameter as text.
  const bool isParameter = kind == TypeKind::Varchar && value.expr.kind == Expr::Kind::Literal;
  if (kind != TypeKind::Boolean && kind != TypeKind::Null && !isParameter) {
    fail(ErrorKind::InvalidInput, "{} needs a condition, not a value of type {}", place,
         functions::fullNameOf(value.type));
  }
  return castTo(std::move(value), functions::kBoolean, settings).expr;
}

}  // namespace henge::sql
