// SQL's types, over the few in which the engine computes.
#pragma once

#include "query/expression/expr.hpp"

namespace henge::sql {

enum class TypeKind : std::uint8_t {
  Null,     ///< Of a bare NULL, which converts to any type.
  Boolean,  ///< A long that is 1 or 0.
  // The numbers, from the narrowest. The first two are longs.
  Integer,
  Bigint,
  Decimal,  ///< A double.
  Float,
  Double,
  Varchar,
  Date,           ///< The milliseconds at which a day starts in the query's zone.
  Timestamp,      ///< Milliseconds since 1970 in UTC, whatever the query's zone.
  DayInterval,    ///< Milliseconds.
  MonthInterval,  ///< Months.
  Symbol,         ///< A keyword as an argument, such as DAY or BOTH: a text literal in upper case.
  Array,
  Complex,  ///< An aggregator's state, or a JSON object that a sketch function gives.
};

struct Type {
  TypeKind kind = TypeKind::Null;
  /// Of an array.
  TypeKind element = TypeKind::Null;
  /// Of a complex type, Druid's name: thetaSketch, HLLSketch, json and so on.
  std::string complexName{};

  friend bool operator==(const Type&, const Type&) = default;
};

constexpr bool isNumber(TypeKind kind) {
  return kind >= TypeKind::Integer && kind <= TypeKind::Double;
}

constexpr bool isTime(TypeKind kind) {
  return kind == TypeKind::Date || kind == TypeKind::Timestamp;
}

/// BIGINT, VARCHAR, ARRAY, COMPLEX<thetaSketch> and so on.
std::string nameOf(const Type& type);

ValueType valueTypeOf(const Type& type);

/// As native queries call it: LONG, ARRAY<STRING>, COMPLEX<thetaSketch> and so on.
std::string runtimeTypeNameOf(const Type& type);

/// Of a stored column other than the time.
Type typeOfStored(ValueType type, std::string complexName = {});

/// By Druid's names, in any letter case: long, ARRAY<STRING>, COMPLEX<thetaSketch> and so on.
std::optional<Type> typeNamed(std::string_view name);

/// An expression whose values are null or of valueTypeOf(type).
struct Typed {
  Expr expr{};
  Type type{};
};

struct Field {
  std::string name;
  Type type;
};

}  // namespace henge::sql
