#include "tests/query/sql/functions/examples.hpp"

namespace henge::test {
namespace {

TEST_CASE("SQL's functions of numbers") {
  checkValues({
      {"ABS(-2), ABS(-2.5), FLOOR(-2.5), CEIL(2.1), CEILING(2), MOD(-7, 2), DIV(7.5, 2)",
       "2 2.5 -3.0 3.0 2 -1 3"},
      {"ROUND(2.5), ROUND(2.675, 2), ROUND(150, -2), ROUND(7), ROUND(1.25, '1')", "3.0 2.68 200 7 1.3"},
      {"TRUNCATE(0.29, 2), TRUNCATE(-1.99), TRUNC(1.996, 2), TRUNC(199.5, -2), TRUNC(1e300)",
       "0.29 -1.0 1.99 100.0 1.0E300"},
      {"TRUNC(-199, -1), TRUNC(9007199254740993, 1), TRUNC(9223372036854775807, -19)",
       "-190 9007199254740993 0"},
      {"SAFE_DIVIDE(7, 2), SAFE_DIVIDE(7, 0), SAFE_DIVIDE(7, 2.0), POWER(2, 3), SQRT('9')",
       "3 null 3.5 8.0 3.0"},
      {"EXP(0), LN(1), LOG10(100), SIN(0), COS(0), TAN(0), ROUND(COT(PI / 4), 9)",
       "1.0 0.0 2.0 0.0 1.0 0.0 1.0"},
      {"DEGREES(ASIN(1)), DEGREES(ACOS(1)), DEGREES(ATAN(1)), DEGREES(ATAN2(1, -1)), RADIANS(180) = PI",
       "90.0 0.0 45.0 135.0 true"},
      {"BITWISE_AND(6, 3.9), BITWISE_OR(6, 3), BITWISE_XOR(6, 3), BITWISE_COMPLEMENT(0)", "2 7 5 -1"},
      {"BITWISE_SHIFT_LEFT(1, 4), BITWISE_SHIFT_RIGHT(-16, 2)", "16 -4"},
      {"BITWISE_CONVERT_LONG_BITS_TO_DOUBLE(BITWISE_CONVERT_DOUBLE_TO_LONG_BITS(3))", "3.0"},
      {"HUMAN_READABLE_BINARY_BYTE_FORMAT(2048), HUMAN_READABLE_DECIMAL_BYTE_FORMAT(2048, 1), "
       "HUMAN_READABLE_DECIMAL_FORMAT(2048, 0)",
       "2.00 KiB 2.0 KB 2 K"},
  });
}

TEST_CASE("SQL's functions of text") {
  checkValues({
      {"CONCAT('a', 1, 2.5), CONCAT('a', NULL), TEXTCAT('a', 'b'), UPPER('é'), LOWER('É')",
       "a12.5 null ab É é"},
      {"LENGTH('né'), CHAR_LENGTH(''), CHARACTER_LENGTH(123), STRLEN('😀')", "2 0 3 2"},
      {"SUBSTRING('abcd', 2), SUBSTR('abcd', 2, 2), SUBSTRING('abcd' FROM 4 FOR 9), SUBSTR('a', 2)",
       "bcd bc d null"},
      {"SUBSTR('abcd', 0), SUBSTR('abcd', 0, 2), SUBSTR('abcd', -5, 2) = '', SUBSTR('abcd', 3, -1)",
       "abcd a true cd"},
      {"POSITION('b' IN 'abab'), POSITION('b' IN 'abab' FROM 3), STRPOS('abab', 'b'), STRPOS('a', 'z')",
       "2 4 2 0"},
      {"TRIM(' a '), TRIM(LEADING 'x' FROM 'xax'), TRIM(TRAILING 'x' FROM 'xax')", "a ax xa"},
      {"BTRIM('xyaxy', 'yx'), LTRIM(' a'), RTRIM('ax', 'x'), LEFT('abc', 2), RIGHT('abc', '2')",
       "a a a ab bc"},
      {"LPAD('a', 3) || '|' || RPAD('a', 4, 'xy'), REPEAT('ab', 2), REVERSE('abc'), REPLACE('aba', 'a', '')",
       "  a|axyx abab cba b"},
      {"CONTAINS_STRING('abc', 'B'), ICONTAINS_STRING('abc', 'B'), REGEXP_LIKE('abc', '^b')",
       "false true false"},
      {"REGEXP_EXTRACT('a12', '([a-z])([0-9]+)', 2), REGEXP_REPLACE('a12', '[0-9]', '<$0>')", "12 a<1><2>"},
      {"STRING_FORMAT('%s=%03d', 'n', 7), PARSE_LONG('ff', 16), DECODE_BASE64_UTF8('aGk=')", "n=007 255 hi"},
      {"IPV4_PARSE('0.0.1.0'), IPV4_STRINGIFY(256), IPV4_MATCH(256, '0.0.' || '1.0/24'), IPV6_MATCH('::1', "
       "'1::/16')",
       "256 0.0.1.0 true false"},
  });
  auto db = sampleDatabase();
  checkValues(db, "FROM shops",
              {{"LOOKUP(city, 'regions'), LOOKUP(city, 'regions', '?'), LOOKUP(city, 'regions', shop)",
                "cold cold cold | warm warm warm | null ? west"}});
  checkRefusals({
      {"shop LIKE 'a' ESCAPE 'xy'", "Operator [LIKE]: the escape must be one character"},
      {"IPV4_MATCH(shop, 'nowhere')", "Function [IPV4_MATCH]"},
  });
}

TEST_CASE("SQL's functions of arrays") {
  checkValues({
      {"ARRAY[1, 2.5, NULL], ARRAY['a', 1], ARRAY[5, 6][2], ARRAY_LENGTH(ARRAY[NULL])",
       R"([1.0,2.5,null] ["a","1"] 6 1)"},
      {"ARRAY_OFFSET(ARRAY[5, 6], 1), ARRAY_ORDINAL(ARRAY[5, 6], 1), ARRAY_ORDINAL(ARRAY[5], 2)", "6 5 null"},
      {"ARRAY_OFFSET_OF(ARRAY[5, 6], '6'), ARRAY_ORDINAL_OF(ARRAY[5.0], 5), ARRAY_OFFSET_OF(ARRAY[5], 5.5)",
       "1 1 null"},
      {"ARRAY_CONTAINS(ARRAY[1, 2], 2), ARRAY_CONTAINS(ARRAY[1], 1.5), ARRAY_CONTAINS(ARRAY[1, 2], ARRAY[2, "
       "3])",
       "true false false"},
      {"ARRAY_OVERLAP(ARRAY[1, 2], ARRAY[2, 3]), SCALAR_IN_ARRAY(2, ARRAY[1, NULL]), SCALAR_IN_ARRAY(NULL, "
       "ARRAY[1])",
       "true false null"},
      {"ARRAY_APPEND(ARRAY[1], '2'), ARRAY_PREPEND(NULL, ARRAY[1]), ARRAY_CONCAT(ARRAY['a'], ARRAY[1])",
       R"([1,2] [null,1] ["a","1"])"},
      {"ARRAY_SLICE(ARRAY[1, 2, 3], 1), ARRAY_SLICE(ARRAY[1], 0, 2), ARRAY_QUANTILE(ARRAY[1, 2], 0.5)",
       "[2,3] [1,null] 1.5"},
      {"ARRAY_TO_STRING(STRING_TO_ARRAY('a,b', ','), '-'), ARRAY_TO_MV(ARRAY[1, 2]), ARRAY_LENGTH(NULL)",
       R"(a-b ["1","2"] null)"},
  });
}

TEST_CASE("SQL's functions of multi-value text") {
  auto db = sampleDatabase();
  checkValues(
      db, "FROM posts",
      {
          {"UPPER(tags)", R"(["A","B"] | B | null)"},
          {"MV_LENGTH(tags), ARRAY_LENGTH(tags), MV_OFFSET(tags, 1), MV_ORDINAL(tags, 1)",
           "2 2 b a | 1 1 null b | null null null null"},
          {"MV_OFFSET_OF(tags, 'b'), MV_ORDINAL_OF(tags, 'a')", "1 1 | 0 null | null null"},
          {"MV_CONTAINS(tags, 'a'), MV_CONTAINS(tags, ARRAY['b', 'a']), MV_OVERLAP(tags, ARRAY['a', 'z'])",
           "true true true | false false false | false false null"},
          {"MV_APPEND(tags, title)", R"(["a","b","one"] | ["b","two"] | null)"},
          {"MV_TO_STRING(MV_PREPEND(0, MV_CONCAT(tags, tags)), '')", "0abab | 0bb | null"},
          {"MV_SLICE(tags, 1), MV_TO_ARRAY(tags)", R"(b ["a","b"] | null ["b"] | null null)"},
          {"MV_FILTER_ONLY(tags, ARRAY['a']), MV_FILTER_NONE(tags, ARRAY['a'])", "a b | null b | null null"},
          {"MV_FILTER_ONLY(tags, ARRAY['b', title]), MV_FILTER_NONE(tags, ARRAY['b', title])",
           "b a | b null | null null"},
          {"MV_FILTER_REGEX(tags, '[b-z]'), MV_FILTER_PREFIX(tags, 'a')", "b a | b null | null null"},
          {"STRING_TO_MV(title, 'w')", R"(one | ["t","o"] | three)"},
      });
  CHECK(db.rows("SELECT MV_APPEND(tags, 'z'), COUNT(*) FROM posts GROUP BY 1 ORDER BY 1") ==
        "null 1 | a 1 | b 2 | z 2");
  CHECK(db.rows("SELECT title FROM posts WHERE REPLACE(tags, 'a', '7') = 7") == "one");
  CHECK(db.rows("SELECT MV_TO_ARRAY(tags), COUNT(*) FROM posts GROUP BY 1 ORDER BY 1") ==
        R"(null 1 | ["a","b"] 1 | ["b"] 1)");
}

}  // namespace
}  // namespace henge::test
