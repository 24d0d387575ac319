#include "tests/query/expression/evaluating.hpp"

namespace henge::test {
namespace {

TEST_CASE("Math functions give what Java's Math does") {
  checkExpressions(R"x(
      abs(n) => 3 | null | 2 | 0
      abs(d) => 1.5 | null | 0.5 | 0.0
      abs(s) => null | null | null | null
      ceil(d) => 2.0 | null | -0.0 | 0.0
      floor(n) => 3.0 | null | -2.0 | 0.0
      signum(d) => 1.0 | null | -1.0 | 0.0
      array(rint(2.5), sqrt(16), cbrt(27), log10(1000), sqrt(-1), log(0)) => [2.0,4.0,3.0,3.0,NaN,-Infinity]
      map(x -> round(x, 3), array(sin(1), cos(1), tan(1), cot(1))) => [0.841,0.54,1.557,0.642]
      map(x -> round(x, 3), array(asin(0.5), acos(0.5), atan(0.5), atan2(1, 2))) => [0.524,1.047,0.464,0.464]
      map(x -> round(x, 3), array(sinh(1), cosh(1), tanh(1))) => [1.175,1.543,0.762]
      map(x -> round(x, 3), array(exp(1), expm1(1), log(10), log1p(1))) => [2.718,1.718,2.303,0.693]
      array(toDegrees(pi()), toRadians(180)) => [180.0,3.141592653589793]
      array(hypot(3, 4), copySign(2, -1), remainder(5, 3), scalb(3, 2), pow(2, -1)) => [5.0,-2.0,-1.0,12.0,0.5]
      array(nextUp(1), nextAfter(1, 0), ulp(1)) => [1.0000000000000002,0.9999999999999999,2.220446049250313E-16]
      getExponent(d) => 0 | null | -1 | -1023
      div(n, 2) => 1 | null | -1 | 0
      div(7.5, 2) => 3
      div(1, n) => ! by zero
      safe_divide(6, n) => 2 | null | -3 | null
      safe_divide(3, d) => 2.0 | null | -6.0 | null
      safe_divide(0.0, 0) => 0.0
      max(n, 1) => 3 | null | 1 | 1
      min(s, 9) => null | null | 7.0 | null
      array(max(NaN, 1), min(1, NaN), min(0.0, -0.0)) => [NaN,NaN,-0.0]
      greatest(n, 1, null) => 3 | 1 | 1 | 1
      least(n, d) => 1.5 | null | -2.0 | 0.0
      greatest(s, 8) => 'apple' | '8' | '8' | '8'
      least(3, 1, 2) => 1
      greatest() => null
      greatest([1], 2) => ! does not take ARRAY<LONG>)x");
}

TEST_CASE("Bitwise functions work on longs") {
  checkExpressions(R"x(
      array(bitwiseAnd(6, 3), bitwiseOr(6, 3.9), bitwiseXor('6', 3)) => [2,7,5]
      bitwiseAnd('6', '3') => null
      bitwiseComplement(n) => -4 | null | 1 | -1
      bitwiseShiftLeft(1, n) => 8 | null | 4611686018427387904 | 1
      bitwiseShiftRight(-8, 65) => -4
      bitwiseConvertDoubleToLongBits(2) => 4611686018427387904
      bitwiseConvertLongBitsToDouble(4611686018427387904) => 2.0)x");
}

TEST_CASE("Numbers are rounded half up, by their decimal digits") {
  checkExpressions(R"x(
      round(d) => 2.0 | null | -1.0 | 0.0
      round(1234.5678, n) => 1234.568 | null | 1200.0 | 1235.0
      array(round(2.675, 2), round(-1.005, 2), round(9.995, 2), round(-0.004, 2)) => [2.68,-1.01,10.0,0.0]
      array(round(50.0, -2), round(49.9, -2), round(5.0, -9), round(1.5e-30, 30)) => [100.0,0.0,0.0,2.0E-30]
      array(round(NaN), round(Infinity), round(1e300, 19)) => [0.0,1.7976931348623157E308,1.0E300]
      array(round(1250, -2), round(-1250, -2), round(7, 3), round(7, -99)) => [1300,-1300,7,0]
      round(0.1, 9223372036854775807) + round(0.1, -9223372036854775808) => 0.1
      round(missing) => null | null | null | null
      round(s) => ! needs a number, not STRING
      human_readable_binary_byte_format(1048576) => '1.00 MiB'
      human_readable_binary_byte_format(-1152) => '-1.13 KiB'
      human_readable_binary_byte_format(-9223372036854775808, 0) => '-8 EiB'
      human_readable_decimal_byte_format(1234567, 3) => '1.234 MB'
      human_readable_decimal_byte_format(999) => '999 B'
      human_readable_decimal_format(n * 400) => '1.20 K' | null | '-800' | '0'
      human_readable_decimal_format(1, 4) => ! the precision must be from 0 to 3)x");
}

}  // namespace
}  // namespace henge::test
