#include "query/expression/functions.hpp"
#include "query/expression/parser.hpp"
#include "tests/query/expression/evaluating.hpp"

namespace henge::test {
namespace {

TEST_CASE("A scalar function is mapped over the values of multi-value rows") {
  checkExpressions(R"x(
      upper(tags) => {'A','B'} | null | 'B' | {'C','A','C'}
      concat(tags, tags, n) => {'aa3','bb3'} | null | 'bb-2' | {'cc0','aa0','cc0'}
      nvl(tags, 'none') => {'a','b'} | 'none' | 'b' | {'c','a','c'}
      tags == 'a' => {1,0} | null | 0 | {0,1,0}
      array_to_string(upper(tags), '') => 'AB' | null | 'B' | 'CAC'
      array_length(string_to_array(tags + ',x', ',')) => {2,2} | null | 2 | {2,2,2}
      array(tags) => ! nested arrays are not supported)x");
}

TEST_CASE("Arrays are built and taken apart") {
  checkExpressions(R"x(
      array(n, d) => [3.0,1.5] | [null,null] | [-2.0,-0.5] | [0.0,0.0]
      array(1, s) => ['1','apple'] | ['1',null] | ['1','7'] | ['1','']
      array([1]) => ! element cannot be of type ARRAY<LONG>
      array_length(tags) => 2 | null | 1 | 3
      array_length(s) => 1 | null | 1 | 1
      array_length([]) => 0
      array_offset(tags, 1) => 'b' | null | null | 'a'
      array_ordinal([10, 20, 30], n) => 30 | null | null | null
      array_offset_of(tags, 'a') => 0 | null | null | 1
      array_ordinal_of([1, null, 3], n) => 3 | 2 | null | null
      array_append(tags, n) => ['a','b','3'] | null | ['b','-2'] | ['c','a','c','0']
      array_prepend(s, [1]) => [null,1] | [null,1] | [7,1] | [null,1]
      array_concat(['z'], tags) => ['z','a','b'] | null | ['z','b'] | ['z','c','a','c']
      array_set_add(tags, null) => [null,'a','b'] | null | [null,'b'] | [null,'a','c']
      array_set_add_all([NaN, 2.0], [NaN, -1]) => [-1.0,2.0,NaN]
      array_slice(tags, 1) => ['b'] | null | [] | ['a','c']
      array_slice([1, 2], 1, n) => [2,null] | null | null | null
      array_slice([1], 0, 9223372036854775807) => ! limit of 500000 elements
      array_to_string([1.5, null], ', ') => '1.5, null'
      array_to_string([null], ',') => null
      array_quantile([40, null, 10, 20], 0.75) => 30.0
      array_quantile([1], 2) => NaN
      mv_to_array(s) => ['apple'] | null | ['7'] | ['']
      array_to_mv([1]) => ['1']
      mv_harmonize_nulls(tags) => ['a','b'] | [null] | ['b'] | ['c','a','c'])x");
}

TEST_CASE("Values are looked for in arrays and multi-value rows") {
  checkExpressions(R"x(
      scalar_in_array(n, [3, 0]) => 1 | null | 0 | 1
      scalar_in_array(s, [7, null]) => 0 | 1 | 1 | 0
      scalar_in_array(d, [1, 0]) => 0 | null | 0 | 1
      scalar_in_array('a', tags) => 1 | null | 0 | 1
      array_contains(tags, 'b') => 1 | null | 1 | 0
      array_contains(tags, ['c', 'a', 'a']) => 0 | null | 0 | 1
      array_contains(['a', 'b'], tags) => 1 | 0 | 1 | 0
      array_contains([7, null], s) => 0 | 1 | 1 | 0
      array_contains([1], 1.5) => 0
      array_overlap(tags, ['c', 'z']) => 0 | null | 0 | 1
      array_overlap([1, 2], ['2']) => 1
      array_overlap([null], null) => 0
      mv_contains(tags, 'a') => 1 | 0 | 0 | 1
      mv_contains(tags, null) => 0 | 1 | 0 | 0
      mv_overlap(tags, ['b', 'z']) => 1 | null | 1 | 0
      mv_overlap(tags, ['c', null]) => 0 | 1 | 0 | 1
      mv_overlap(tags, []) => 0 | 0 | 0 | 0)x");
}

TEST_CASE("Lambdas are applied to arrays and multi-value rows") {
  checkExpressions(R"x(
      map(x -> x * n, [1, 2]) => [3,6] | [null,null] | [-2,-4] | [0,0]
      map((tags) -> upper(tags), tags) => ['A','B'] | null | ['B'] | ['C','A','C']
      map(x -> x + x, s) => ['appleapple'] | null | ['77'] | ['']
      map(x -> x + s, ['a']) => ['aapple'] | [null] | ['a7'] | ['a']
      map(() -> 0, [1, 2]) => [0,0]
      map(x -> x, <LONG>[]) => []
      map(x -> fold((x, sum) -> x + sum, [1, 2], x), [10, 20]) => [13,23]
      cartesian_map((a, b) -> concat(a, b), ['x', 'y'], [1, 2]) => ['x1','x2','y1','y2']
      cartesian_map((a, b) -> a + b, ['x'], tags) => ['xa','xb'] | null | ['xb'] | ['xc','xa','xc']
      filter(x -> x != 'b', tags) => ['a'] | null | null | ['c','a','c']
      filter(x -> x > n, [-1, null, 5]) => [5] | null | [-1,5] | [5]
      any(x -> x == 'a', tags) => 1 | 0 | 0 | 1
      all(x -> x < 'c', tags) => 1 | 0 | 1 | 0
      all(x -> x, []) + any(x -> x, []) => 1
      fold((x, text) -> x + text, tags, s) => 'baapple' | null | 'b7' | 'cac'
      fold((x, sum) -> sum + x * d, [1, 2], 0.0) => 4.5 | null | -1.5 | 0.0
      fold((x, sum) -> sum + x, [1.5, 1.5], 0) => 2
      fold((x, set) -> array_set_add(set, x), tags, []) => ['a','b'] | null | ['b'] | ['a','c']
      fold((x, sum) -> x, <LONG>[], 9) => 9
      cartesian_fold((a, b, sum) -> sum + a * b, [1, 2], [10, 20], n) => 93 | null | 88 | 90
      map(x -> [1], [1]) => ! element cannot be of type ARRAY<LONG>
      map((a, b) -> a, [1]) => ! must be a lambda of 1 variable
      map(1, [1]) => ! must be a lambda
      map(x -> 1 / x, [1, 0]) => ! by zero)x");
}

TEST_CASE("What lambdas multiply is limited") {
  checkExpressions(R"x(
      fold((x, text) -> text + text, array_slice([1], 0, 40), 'a') => ! limit of 4 MiB
      cartesian_map((a, b) -> 1, array_slice([1], 0, 3000), array_slice([1], 0, 3000)) => ! more than 8388608 elements
      string_to_array(repeat('a', 500001), '') => ! limit of 500000 elements)x");
}

TEST_CASE("A value that fails on the dictionary fails only the rows that hold it") {
  const auto rows = (2 * kBlockRows) + 5;
  std::vector<Value> texts;
  texts.reserve(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    texts.emplace_back(std::to_string(rows - 1 - row));
  }
  const Table table{rows, {{"s", columnOfValues(texts, ValueType::String)}}};
  const auto column = bindExpr(parseExpression("concat('q', 100000 / cast(s, 'LONG'))"), table);
  const auto first = column->read(Selection(0, rows));
  CHECK((*column->dictionary())[first.ids[0]] == fmt::format("q{}", 100000 / (rows - 1)));
  CHECK_FAILS(column->read(Selection(2, rows)), InvalidInput, "by zero");
}

}  // namespace
}  // namespace henge::test
