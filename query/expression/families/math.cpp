// The functions of Java's Math, the bitwise ones, and greatest and least.
#include <cfloat>
#include <cmath>
#include <numbers>

#include "query/expression/families/comparison.hpp"
#include "query/expression/families/operands.hpp"

namespace henge::expression {
namespace {

using enum ValueType;

/// As in Druid, a function of one number gives null for text, even text that holds a number.
NodePtr onlyNumber(const Call& call) {
  auto number = call.scalar(0);
  return isNumeric(number->type()) ? number : constantNode({}, Long);
}

/// Both LONG or both DOUBLE. Two texts give null, but text beside a number is read as one.
std::vector<NodePtr> twoNumbers(const Call& call) {
  auto operands = call.scalars();
  const auto type = operandTypeOf(operands);
  return type == String ? std::vector(2, constantNode({}, Long)) : castAllTo(std::move(operands), type);
}

Function ofDouble(std::string_view name, double (*compute)(double)) {
  return {name, {1, 1}, [compute](const Call& call) {
            return numberWise({Double}, castTo(onlyNumber(call), Double), [compute](Vector& values) {
              std::ranges::transform(values.doubles, values.doubles.begin(), compute);
            });
          }};
}

template <class In, class Operation>
Function ofOne(std::string_view name, Operation /*operation*/) {
  return {name, {1, 1}, [](const Call& call) {
            return mapNumbers<In>(castTo(onlyNumber(call), kTypeOf<In>), Operation());
          }};
}

template <class In, class Operation>
Function ofTwo(std::string_view name, Operation /*operation*/) {
  return {name, {2, 2}, [](const Call& call) {
            auto operands = call.scalars();
            if (operandTypeOf(operands) == String) {
              return constantNode({}, kTypeOf<In>);
            }
            return zipNumbers<In>(castAllTo(std::move(operands), kTypeOf<In>), Operation());
          }};
}

NodePtr bindAbs(const Call& call) {
  auto number = onlyNumber(call);
  if (number->type() == Double) {
    return mapNumbers<double>(std::move(number), [](double x) { return std::abs(x); });
  }
  return mapNumbers<std::int64_t>(std::move(number), [](auto x) { return x < 0 ? wrappingNegate(x) : x; });
}

NodePtr bindDiv(const Call& call) {
  auto operands = twoNumbers(call);
  if (operands[0]->type() == Long) {
    return numberWise({Long}, std::move(operands), divideLongs);
  }
  return zipNumbers<double>(std::move(operands), [](double x, double y) { return truncateToLong(x / y); });
}

void divideSafely(Vector& values, const Vector& divisors, Frame& frame) {
  values.nulls.resize(frame.rows(), 0);
  for (std::size_t row = 0; row < values.longs.size(); ++row) {
    values.nulls[row] |= divisors.longs[row] == 0 ? 1 : 0;
  }
  divideLongs(values, divisors, frame);
  for (std::size_t row = 0; row < values.doubles.size(); ++row) {
    auto& value = values.doubles[row];
    const bool defined = std::abs(divisors.doubles[row]) > 0;
    values.nulls[row] |= !defined && value != 0 ? 1 : 0;  // Druid has 0.0 for 0.0 divided by zero
    value = defined ? value / divisors.doubles[row] : 0;
  }
}

NodePtr bindSafeDivide(const Call& call) {
  const auto operands = twoNumbers(call);
  return numberWise({operands[0]->type(), true}, operands, divideSafely);
}

template <class Beats>
struct Extreme {
  std::int64_t operator()(std::int64_t left, std::int64_t right) const {
    return Beats()(right, left) ? right : left;
  }
  /// NaN beats every number.
  double operator()(double left, double right) const {
    const bool beats = !std::isnan(left) && Beats()(rankOfDouble(right), rankOfDouble(left));
    return beats || std::isnan(right) ? right : left;
  }
};

template <class Beats>
NodePtr extremeOfNumbers(std::vector<NodePtr> numbers) {
  return numbers[0]->type() == Long ? zipNumbers<std::int64_t>(std::move(numbers), Extreme<Beats>())
                                    : zipNumbers<double>(std::move(numbers), Extreme<Beats>());
}

template <class Beats>
Value extremeIgnoringNulls(const Row& row) {
  Value best;
  for (std::size_t at = 0; at < row.size(); ++at) {
    auto value = row.value(at);
    if (isNull(value)) {
      continue;
    }
    if (const auto* number = std::get_if<double>(&best)) {
      best = Extreme<Beats>()(*number, row.floating(at));
    } else if (isNull(best) || Beats()(value, best)) {
      best = std::move(value);
    }
  }
  return best;
}

template <class Beats>
NodePtr bindReduction(const Call& call) {
  auto operands = call.scalars();
  if (std::ranges::all_of(operands, &Node::isUntyped)) {
    return untypedNull();
  }
  const auto type = commonTypeOf(operands);
  if (type > String) {
    call.reject(fmt::format("does not take {}", typeName(type)));
  }
  operands = castAllTo(std::move(operands), type);
  const auto mayBeNull = [](const NodePtr& node) { return node->shape().nullable; };
  if (type == String || operands.empty() || std::ranges::any_of(operands, mayBeNull)) {
    return call.rowWise(type, std::move(operands), extremeIgnoringNulls<Beats>, Nulls::Pass);
  }
  return extremeOfNumbers<Beats>(std::move(operands));
}

std::int64_t exponentOf(double x) {
  return static_cast<std::int64_t>((std::bit_cast<std::uint64_t>(x) >> 52U) & 0x7FFU) - 1023;
}

double unitInLastPlace(double x) {
  return std::isfinite(x) ? std::max(std::ldexp(DBL_EPSILON, exponentOf(x)), DBL_TRUE_MIN) : std::abs(x);
}

}  // namespace

Functions mathFunctions() {
  using std::int64_t;
  using std::numbers::pi;
  return {
      {"abs", {1, 1}, bindAbs},
      ofDouble("acos", [](double x) { return std::acos(x); }),
      ofDouble("asin", [](double x) { return std::asin(x); }),
      ofDouble("atan", [](double x) { return std::atan(x); }),
      // glibc's cbrt of a double is an ulp off for cubes as small as 27.
      ofDouble("cbrt", [](double x) -> double { return std::cbrt(static_cast<long double>(x)); }),
      ofDouble("ceil", [](double x) { return std::ceil(x); }),
      ofDouble("cos", [](double x) { return std::cos(x); }),
      ofDouble("cosh", [](double x) { return std::cosh(x); }),
      ofDouble("cot", [](double x) { return std::cos(x) / std::sin(x); }),
      ofDouble("exp", [](double x) { return std::exp(x); }),
      ofDouble("expm1", [](double x) { return std::expm1(x); }),
      ofDouble("floor", [](double x) { return std::floor(x); }),
      ofDouble("log", [](double x) { return std::log(x); }),
      ofDouble("log10", [](double x) { return std::log10(x); }),
      ofDouble("log1p", [](double x) { return std::log1p(x); }),
      ofDouble("nextup", [](double x) { return std::nextafter(x, INFINITY); }),
      ofDouble("rint", [](double x) { return std::rint(x); }),
      ofDouble("signum", [](double x) { return std::abs(x) > 0 ? std::copysign(1, x) : x; }),
      ofDouble("sin", [](double x) { return std::sin(x); }),
      ofDouble("sinh", [](double x) { return std::sinh(x); }),
      ofDouble("sqrt", [](double x) { return std::sqrt(x); }),
      ofDouble("tan", [](double x) { return std::tan(x); }),
      ofDouble("tanh", [](double x) { return std::tanh(x); }),
      ofDouble("todegrees", [](double x) { return x * (180 / pi); }),
      ofDouble("toradians", [](double x) { return x * (pi / 180); }),
      ofDouble("ulp", unitInLastPlace),
      ofOne<double>("getexponent", [](double x) { return exponentOf(x); }),
      {"pi", {0, 0}, [](const Call&) { return constantNode(pi, Double); }},

      ofTwo<double>("atan2", [](double y, double x) { return std::atan2(y, x); }),
      ofTwo<double>("copysign", [](double x, double y) { return std::copysign(x, y); }),
      ofTwo<double>("hypot", [](double x, double y) { return std::hypot(x, y); }),
      ofTwo<double>("nextafter", [](double x, double y) { return std::nextafter(x, y); }),
      ofTwo<double>("remainder", [](double x, double y) { return std::remainder(x, y); }),
      ofTwo<double>("scalb", [](double x, double y) { return std::scalbln(x, truncateToLong(y)); }),
      {"div", {2, 2}, bindDiv},
      {"safe_divide", {2, 2}, bindSafeDivide},
      {"max", {2, 2}, [](const Call& call) { return extremeOfNumbers<std::greater<>>(twoNumbers(call)); }},
      {"min", {2, 2}, [](const Call& call) { return extremeOfNumbers<std::less<>>(twoNumbers(call)); }},
      {"greatest", {}, bindReduction<std::greater<>>},
      {"least", {}, bindReduction<std::less<>>},

      ofTwo<int64_t>("bitwiseand", std::bit_and<>()),
      ofTwo<int64_t>("bitwiseor", std::bit_or<>()),
      ofTwo<int64_t>("bitwisexor", std::bit_xor<>()),
      ofTwo<int64_t>("bitwiseshiftleft", [](int64_t x, int64_t y) { return x << (y & 63); }),
      ofTwo<int64_t>("bitwiseshiftright", [](int64_t x, int64_t y) { return x >> (y & 63); }),
      ofOne<int64_t>("bitwisecomplement", std::bit_not<>()),
      ofOne<int64_t>("bitwiseconvertlongbitstodouble", [](int64_t x) { return std::bit_cast<double>(x); }),
      ofOne<double>("bitwiseconvertdoubletolongbits",
                    [](double x) { return std::bit_cast<int64_t>(std::isnan(x) ? std::nan("") : x); }),
  };
}

}  // namespace henge::expression
