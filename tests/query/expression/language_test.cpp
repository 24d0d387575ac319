#include "query/expression/limits.hpp"
#include "query/expression/parser.hpp"
#include "tests/query/expression/evaluating.hpp"

namespace henge::test {
namespace {

std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  while (times-- > 0) {
    all += text;
  }
  return all;
}

TEST_CASE("Literals are the same if their bits are") {
  CHECK(isSameExpr(parseExpression("d + NaN"), parseExpression("d + NaN")));
  CHECK_FALSE(isSameExpr(Expr::literal(0.0), Expr::literal(-0.0)));
}

TEST_CASE("Literals and names are read as Druid writes them") {
  checkExpressions(R"x(
      null => null
      -9223372036854775808 => -9223372036854775808
      1. => 1.0
      2.5E-3 => 0.0025
      1e3 => 1000.0
      -Infinity => -Infinity
      NaN => NaN
      'it\'s \\ \u00e9\ud83d\ude00 "\/"' => 'it's \ é😀 "/"'
      "\u006e" => 3 | null | -2 | 0
      nullable => null | null | null | null
      [1, null, -3] => [1,null,-3]
      [1, 2.5] => [1.0,2.5]
      ['a', null] => ['a',null]
      [] => []
      <LONG>[1.9, 2] => [1,2]
      <STRING>[1, 'b'] => ['1','b']
      ARRAY<DOUBLE>['1', 2] => [1.0,2.0]
      ISNULL(null) => 1)x");
}

TEST_CASE("Operators bind as in Druid") {
  checkExpressions(R"x(
      1 + 2 * 3 - 4 => 3
      (1 + 2) * 3 => 9
      10 - 3 - 2 => 5
      1-1 => 0
      1 - -1 => 2
      2 ^ 3 ^ 2 => 512
      -2 ^ 2 => 4
      -n ^ 2 => 9 | null | 4 | 0
      !0 + 1 => 2
      1 + 1 == 2 => 1
      3 > 2 > 1 => 0
      1 || 0 && 0 => 0
      0 && 0 || 1 => 1)x");
}

TEST_CASE("A malformed expression is refused with its position") {
  checkExpressions(R"x(
      1 + => ! at character 4, its end: expected a value
      'é' 2 => ! at character 5, before [2]: expected an operator
      n = 1 => ! expected an operator
      (1 => ! expected [)]
      isnull(1 2) => ! expected [,] or [)]
      1 + 'abc => ! at character 5, before ['abc]: the quote is never closed
      '\d' => ! unknown escape
      '\u12' => ! four hexadecimal digits
      9223372036854775808 => ! out of range
      [n] => ! expected a literal
      [1, 'a'] => ! mixes text and numbers
      ARRAY<ARRAY<LONG>>[] => ! arrays of arrays
      1 + nosuch(1) => ! at character 5, before [nosuch(1)]: there is no function [nosuch]
      plus(1, 2) => ! there is no function [plus]
      json_value(s, '$.a') => ! JSON functions such as [json_value] are not supported
      nvl(1) => ! arguments of [nvl] must be 2, not 1
      isnull(x -> x) => ! stands where a value is needed)x");
}

TEST_CASE("An expression may reach each limit of its size, and no further") {
  using namespace expression;
  const auto sumOf = [](std::size_t terms) { return parseExpression("n" + repeated("+1", terms - 1)); };
  CHECK(resultsOf(sumOf(kMaxDepth)) == "502 | null | 497 | 499");
  CHECK_FAILS(sumOf(kMaxDepth + 1), InvalidInput, "limit of 500 levels");
  const auto nested = repeated("nvl(", kMaxDepth - 1) + "n" + repeated(",d)", kMaxDepth - 1);
  CHECK(resultsOf(parseExpression(nested)) == "3.0 | null | -2.0 | 0.0");
  for (const auto* opener : {"(", "-", "!", "isnull(", "2^"}) {
    CHECK_FAILS(parseExpression(repeated(opener, 100'000)), InvalidInput, "limit of 500 levels");
  }
  CHECK(resultsOf(parseExpression(repeated("n==1||", 5000) + "n==3")) == "1 | null | 0 | 0");
  CHECK_FAILS(parseExpression(repeated("n||", kMaxTerms) + "n"), InvalidInput, "limit of 50000 terms");
  CHECK_FAILS(parseExpression(repeated(" ", kMaxSourceBytes) + "1"), InvalidInput, "limit of 1 MiB");
}

TEST_CASE("Arithmetic keeps longs whole, and reads text beside a number as a double") {
  checkExpressions(R"x(
      n / 2 => 1 | null | -1 | 0
      n % 2 => 1 | null | 0 | 0
      n * d => 4.5 | null | 1.0 | 0.0
      f + 0 => 0.10000000149011612 | null | 2.0 | 0.0
      s + 1 => null | null | 8.0 | null
      s + '!' => 'apple!' | null | '7!' | '!'
      missing + 1 => null | null | null | null
      9223372036854775807 + 1 => -9223372036854775808
      -9223372036854775808 / -1 => -9223372036854775808
      1.0 / 0 => Infinity
      6 / n => ! divides a whole number by zero
      s * s => ! not supported on type STRING
      2 ^ -1 => ! exponent)x");
}

TEST_CASE("Comparisons and logic have three values") {
  checkExpressions(R"x(
      n > 0 => 1 | null | 0 | 0
      n <= d => 0 | null | 1 | 1
      s == 7 => null | null | 1 | null
      s < 'b' => 1 | null | 1 | 1
      s != '' => 1 | null | 1 | 0
      '10' < '9' => 1
      9007199254740993 > 9007199254740992 => 1
      NaN == NaN => 0
      NaN > Infinity => 1
      -0.0 == 0.0 => 1
      -0.0 < 0.0 => 1
      -2.5 < -1.5 => 1
      [1, 2] < [1, 3] => 1
      [1, 2] == [1.0, 2.0] => 1
      [1] == null => null
      null && 0 => 0
      null && 1 => null
      null || 1 => 1
      0 || null || 0 => null
      !n => 0 | null | 1 | 1
      'TRUE' && 0.5 => 1
      n != 0 && 6 / n > 0 => 1 | null | 0 | 0
      n == 0 || 6 / n > 0 => 1 | null | 0 | 1
      notdistinctfrom(n, null) => 0 | 1 | 0 | 0
      isdistinctfrom(s, '7') => 1 | 1 | 0 | 1
      isnull(s) + 10 * notnull(d) => 10 | 1 | 10 | 10
      istrue(n) => 1 | 0 | 0 | 0
      isfalse(n) => 0 | 0 | 1 | 1
      nottrue(n) => 0 | 1 | 1 | 1
      notfalse(n) => 1 | 1 | 0 | 0)x");
}

TEST_CASE("A branch is evaluated only for the rows that take it") {
  checkExpressions(R"x(
      if(n == 0, -1, 6 / n) => 2 | null | -3 | -1
      if(n, s, 'no') => 'apple' | 'no' | 'no' | 'no'
      if(n, 1, d) => 1.0 | null | -0.5 | 0.0
      if(0, 1 / 0, 5) => 5
      if(s == '7', 14 / cast(s, 'LONG'), 0) => 0 | 0 | 2 | 0
      if(s == '7', 0, 1 / (cast(s, 'LONG') - 7)) => null | null | 0 | null
      case_searched(n > 0, 'up', n < 0, 'down') => 'up' | null | 'down' | null
      case_simple(n + 1, 4, 'four', 1, 'one', 'other') => 'four' | 'other' | 'other' | 'one'
      case_simple(s, 'apple', [1], [2, 3]) => [1] | [2,3] | [2,3] | [2,3]
      nvl(s, 'none') => 'apple' | 'none' | '7' | ''
      coalesce(missing, n, d, 9) => 3.0 | 9.0 | -2.0 | 0.0
      coalesce(null) => null)x");
}

TEST_CASE("Casts convert between numbers, text and arrays") {
  checkExpressions(R"x(
      cast(s, 'LONG') => null | null | 7 | null
      cast(d, 'long') => 1 | null | 0 | 0
      cast(d, 'STRING') => '1.5' | null | '-0.5' | '0.0'
      cast('1.9', 'LONG') => 1
      cast(1e30, 'LONG') => 9223372036854775807
      cast(n, 'ARRAY<DOUBLE>') => [3.0] | null | [-2.0] | [0.0]
      cast(['1', 'x'], 'LONG_ARRAY') => [1,null]
      cast([5], 'STRING') => '5'
      cast(tags, 'ARRAY<STRING>') => ['a','b'] | null | ['b'] | ['c','a','c']
      cast(n, 'DATE') => ! the type [DATE] is not supported
      cast(n, s) => ! argument 2 must be a literal)x");
}

}  // namespace
}  // namespace henge::test
