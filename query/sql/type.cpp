#include "query/sql/type.hpp"

#include <array>

#include "base/text.hpp"

namespace henge::sql {

std::string nameOf(const Type& type) {
  static constexpr std::array<std::string_view, 15> kNames{"NULL",
                                                           "BOOLEAN",
                                                           "INTEGER",
                                                           "BIGINT",
                                                           "DECIMAL",
                                                           "FLOAT",
                                                           "DOUBLE",
                                                           "VARCHAR",
                                                           "DATE",
                                                           "TIMESTAMP",
                                                           "INTERVAL_DAY_SECOND",
                                                           "INTERVAL_YEAR_MONTH",
                                                           "SYMBOL",
                                                           "ARRAY",
                                                           "COMPLEX"};
  const std::string name(kNames.at(static_cast<std::size_t>(type.kind)));
  return type.complexName.empty() ? name : name + "<" + type.complexName + ">";
}

ValueType valueTypeOf(const Type& type) {
  switch (type.kind) {
    case TypeKind::Float:
      return ValueType::Float;
    case TypeKind::Decimal:
    case TypeKind::Double:
      return ValueType::Double;
    case TypeKind::Null:
    case TypeKind::Varchar:
    case TypeKind::Symbol:
      return ValueType::String;
    case TypeKind::Array:
      return arrayTypeOf(valueTypeOf({type.element}));
    case TypeKind::Complex:
      return type.complexName == "json" ? ValueType::Json : ValueType::State;
    default:
      return ValueType::Long;
  }
}

std::string runtimeTypeNameOf(const Type& type) {
  return type.kind == TypeKind::Complex ? nameOf(type) : std::string(typeName(valueTypeOf(type)));
}

Type typeOfStored(ValueType type, std::string complexName) {
  switch (type) {
    case ValueType::Long:
      return {TypeKind::Bigint};
    case ValueType::Float:
      return {TypeKind::Float};
    case ValueType::Double:
      return {TypeKind::Double};
    case ValueType::String:
      return {TypeKind::Varchar};
    case ValueType::State:
      return {.kind = TypeKind::Complex, .complexName = std::move(complexName)};
    case ValueType::Json:
      return {.kind = TypeKind::Complex, .complexName = "json"};
    default:
      return {TypeKind::Array, typeOfStored(elementTypeOf(type)).kind};
  }
}

std::optional<Type> typeNamed(std::string_view name) {
  constexpr std::string_view kComplex = "complex<";
  const auto wanted = lowerCase(name);
  if (wanted.starts_with(kComplex) && wanted.ends_with('>')) {
    return typeOfStored(ValueType::State,
                        std::string(name.substr(kComplex.size(), name.size() - kComplex.size() - 1)));
  }
  using enum ValueType;
  for (const auto type : {Long, Float, Double, String, LongArray, DoubleArray, StringArray}) {
    if (lowerCase(typeName(type)) == wanted) {
      return typeOfStored(type);
    }
  }
  return wanted == "array<float>" ? std::optional(typeOfStored(DoubleArray)) : std::nullopt;
}

}  // namespace henge::sql
