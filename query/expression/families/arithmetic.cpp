// The arithmetic operators of expressions, and those of the `arithmetic` post-aggregator.
#include <cmath>

#include "query/expression/families/operands.hpp"

namespace henge::expression {
namespace {

using enum ValueType;

template <class Operation>
struct Wrapping {
  std::int64_t operator()(std::uint64_t left, std::uint64_t right) const {
    return static_cast<std::int64_t>(Operation()(left, right));
  }
};

/// -1 is set apart because the processor traps on the least long divided by it.
template <bool GivesRemainder>
void divideWholeNumbers(Vector& values, const Vector& divisors, Frame& frame) {
  static const Error kByZero(ErrorKind::InvalidInput, "An expression divides a whole number by zero");
  for (std::size_t row = 0; row < values.longs.size(); ++row) {
    auto& value = values.longs[row];
    const auto divisor = divisors.longs[row];
    if (divisor == -1) {
      value = GivesRemainder ? 0 : wrappingNegate(value);
    } else if (divisor != 0) {
      value = GivesRemainder ? value % divisor : value / divisor;
    } else if (!values.isNullAt(row)) {
      frame.reject(row, kByZero);
    }
  }
}

Value wholePower(const Row& row) {
  if (row.integer(1) < 0 || row.integer(1) > INT32_MAX) {
    fail(ErrorKind::InvalidInput, "the exponent of a whole number cannot be {}", row.integer(1));
  }
  std::uint64_t power = 1;
  auto base = static_cast<std::uint64_t>(row.integer(0));
  for (auto exponent = row.integer(1); exponent > 0; exponent /= 2) {
    power *= exponent % 2 != 0 ? base : 1;
    base *= base;
  }
  return static_cast<std::int64_t>(power);
}

struct Power {
  /// C gives 1 for 1 to the power of NaN or infinity, and Java NaN.
  double operator()(double base, double exponent) const {
    return std::abs(base) == 1 && !std::isfinite(exponent) ? std::nan("") : std::pow(base, exponent);
  }
};

struct Modulo {
  double operator()(double dividend, double divisor) const { return std::fmod(dividend, divisor); }
};

struct DivideOrZero {
  double operator()(double dividend, double divisor) const { return divisor == 0 ? 0 : dividend / divisor; }
};

Value refuseText(const Row& /*row*/) {
  fail(ErrorKind::InvalidInput,
       "it is not supported on type STRING; cast the text to a number, as in cast(x, 'DOUBLE')");
}

Value joinTexts(const Row& row) {
  return std::string(row.text(0)).append(row.text(1));
}

using BindOperands = NodePtr (*)(std::vector<NodePtr>);

template <class In, class Operation>
NodePtr zipWith(std::vector<NodePtr> operands) {
  return zipNumbers<In>(std::move(operands), Operation());
}

template <bool GivesRemainder>
NodePtr bindWholeDivision(std::vector<NodePtr> operands) {
  return numberWise({Long}, std::move(operands), divideWholeNumbers<GivesRemainder>);
}

NodePtr bindWholePower(std::vector<NodePtr> operands) {
  return rowWise("^", Long, std::move(operands), wholePower);
}

Function binaryOperator(std::string_view name, BindOperands onLongs, BindOperands onDoubles,
                        Value (*onTexts)(const Row&) = refuseText) {
  return internal({name, {2, 2}, [=](const Call& call) {
                     auto operands = call.scalars();
                     const auto type = operandTypeOf(operands);
                     if (type == String) {
                       return call.rowWise(String, std::move(operands), onTexts);
                     }
                     return type == Long ? onLongs(castAllTo(std::move(operands), Long))
                                         : onDoubles(castAllTo(std::move(operands), Double));
                   }});
}

NodePtr bindNegate(const Call& call) {
  auto operand = call.scalar(0);
  if (operand->type() == Long) {
    return mapNumbers<std::int64_t>(std::move(operand), [](auto number) { return wrappingNegate(number); });
  }
  if (operand->type() == Double) {
    return mapNumbers<double>(std::move(operand), std::negate());
  }
  return operand->isUntyped() ? operand : call.rowWise(Double, {operand}, refuseText);
}

/// Over any number of operands, all read as doubles.
Function doubleFold(std::string_view name, BindOperands bind) {
  return internal({name, {1}, [bind](const Call& call) { return bind(call.allAs(Double)); }});
}

}  // namespace

void divideLongs(Vector& values, const Vector& divisors, Frame& frame) {
  divideWholeNumbers<false>(values, divisors, frame);
}

Functions arithmeticFunctions() {
  using std::int64_t;
  return {
      binaryOperator("plus", zipWith<int64_t, Wrapping<std::plus<>>>, zipWith<double, std::plus<>>,
                     joinTexts),
      binaryOperator("minus", zipWith<int64_t, Wrapping<std::minus<>>>, zipWith<double, std::minus<>>),
      binaryOperator("times", zipWith<int64_t, Wrapping<std::multiplies<>>>,
                     zipWith<double, std::multiplies<>>),
      binaryOperator("quotient", bindWholeDivision<false>, zipWith<double, std::divides<>>),
      binaryOperator("modulo", bindWholeDivision<true>, zipWith<double, Modulo>),
      binaryOperator("power", bindWholePower, zipWith<double, Power>),
      internal({"negate", {1, 1}, bindNegate}),

      doubleFold("add", zipWith<double, std::plus<>>),
      doubleFold("subtract", zipWith<double, std::minus<>>),
      doubleFold("multiply", zipWith<double, std::multiplies<>>),
      doubleFold("divide", zipWith<double, std::divides<>>),
      doubleFold("divide_or_zero", zipWith<double, DivideOrZero>),
      // Users call it with two arguments, and the post-aggregator with any number.
      {"pow", {2, 2}, doubleFold("pow", zipWith<double, Power>).bind},
  };
}

}  // namespace henge::expression
