#include "query/sql/functions/comparing.hpp"

#include <cmath>

#include "query/sql/functions/casts.hpp"

namespace henge::sql {
namespace functions {
namespace {

void makeBareIfConstant(Typed& value) {
  if (value.expr.kind != Expr::Kind::Literal && value.type.kind < TypeKind::Array) {
    if (auto known = knownValueOf(value.expr)) {
      value.expr = Expr::literal(std::move(*known));
    }
  }
}

/// Beside a float it is rounded as the stored value was, so that 0.1 equals 0.1.
void adaptNumber(Typed& constant, const Type& other) {
  if (!isNumber(constant.type.kind) || constant.expr.kind != Expr::Kind::Literal) {
    return;
  }
  auto& number = constant.expr.value;
  const auto wanted = valueTypeOf(other);
  const auto* floating = std::get_if<double>(&number);
  if (isFloating(wanted)) {
    number = convert(number, wanted);
    constant.type = kDouble;
  } else if (wanted == ValueType::Long && floating != nullptr && std::trunc(*floating) == *floating &&
             std::abs(*floating) < 0x1p63) {
    number = truncateToLong(*floating);
    constant.type = kBigint;
  }
}

void convertText(const Type& other, Typed& text, const Settings& settings) {
  if (isTime(other.kind) || other.kind == TypeKind::Boolean) {
    text = castTo(std::move(text), isTime(other.kind) ? kTimestamp : kBoolean, settings);
  } else if (isNumber(other.kind)) {
    text = asNumber(std::move(text), settings);
  }
  makeBareIfConstant(text);
}

void checkComparable(const Type& left, const Type& right) {
  const auto [narrow, wide] = std::minmax(left.kind, right.kind);
  const bool withNumber = (isNumber(wide) || (isNumber(narrow) && wide <= TypeKind::Timestamp));
  const bool alike = narrow == wide || narrow == TypeKind::Null || (isTime(narrow) && isTime(wide));
  if (wide == TypeKind::Complex || (!alike && !withNumber)) {
    fail(ErrorKind::InvalidInput, "A value of type {} cannot be compared with one of type {}",
         fullNameOf(left), fullNameOf(right));
  }
}

void castAllTo(const Type& type, Typed& subject, std::span<Typed> others, const Settings& settings) {
  subject = castTo(std::move(subject), type, settings);
  for (auto& other : others) {
    other = castTo(std::move(other), type, settings);
    makeBareIfConstant(other);
  }
}

/// Such as an id, which as a double would equal its neighbours.
bool isTooLongForDouble(const Typed& constant) {
  const auto* whole = std::get_if<std::int64_t>(&constant.expr.value);
  return whole != nullptr && std::abs(static_cast<double>(*whole)) >= 0x1p53;
}

/// Text follows the first of the others that is none, unless they mix numbers and text.
void adaptText(Typed& subject, std::span<Typed> others, const Settings& settings) {
  const auto isText = [](const Typed& value) { return value.type.kind == TypeKind::Varchar; };
  const auto leader = std::ranges::find_if(
      others, [&](const Typed& value) { return !isText(value) && value.type.kind != TypeKind::Null; });
  if (leader == others.end()) {
    return;
  }
  const bool meetsNumbers = isNumber(leader->type.kind) && subject.expr.kind != Expr::Kind::Literal;
  if (meetsNumbers && std::ranges::any_of(others, isText)) {
    castAllTo(kVarchar, subject, others, settings);
  } else if (meetsNumbers && std::ranges::any_of(others, isTooLongForDouble)) {
    subject = castTo(std::move(subject), kBigint, settings);
  } else {
    convertText(leader->type, subject, settings);
  }
}

}  // namespace

void alignForComparing(Typed& subject, std::span<Typed> others, const Settings& settings) {
  makeBareIfConstant(subject);
  std::ranges::for_each(others, makeBareIfConstant);
  if (subject.type.kind == TypeKind::Varchar) {
    adaptText(subject, others, settings);
  }
  if (others.size() == 1 && others[0].expr.kind != Expr::Kind::Literal) {
    adaptNumber(subject, others[0].type);
  }
  auto common = subject.type;
  for (auto& other : others) {
    if (other.type.kind == TypeKind::Varchar) {
      convertText(subject.type, other, settings);
    }
    adaptNumber(other, subject.type);
    checkComparable(subject.type, other.type);
    if (common.kind == TypeKind::Array) {
      common = commonTypeOf(std::array{common, other.type});
    }
  }
  if (common.kind == TypeKind::Array) {
    castAllTo(common, subject, others, settings);
  }
}

}  // namespace functions

void makeComparable(Typed& left, Typed& right, const Settings& settings) {
  functions::alignForComparing(left, {&right, 1}, settings);
  if (left.type.kind == TypeKind::Null || right.type.kind == TypeKind::Null) {
    functions::castAllTo(commonTypeOf(std::array{left.type, right.type}), left, {&right, 1}, settings);
  } else if (valueTypeOf(left.type) != valueTypeOf(right.type)) {
    functions::castAllTo(functions::kDouble, left, {&right, 1}, settings);
  }
}

}  // namespace henge::sql
