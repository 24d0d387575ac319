#include "query/expression/lookup_table.hpp"
#include "query/expression/parser.hpp"
#include "tests/query/expression/evaluating.hpp"

namespace henge::test {
namespace {

TEST_CASE("Text functions count UTF-16 code units") {
  checkExpressions(R"x(
      concat(s, '-', n, d) => 'apple-31.5' | null | '7--2-0.5' | '-00.0'
      concat() => null
      concat([1, 2], ['a']) => '[1, 2]a'
      strlen(s) => 5 | null | 1 | 0
      strlen('é😀') => 3
      strpos(s, 'p') => 1 | null | -1 | -1
      strpos('😀a😀a', 'a', 3) => 5
      strpos('ab', '', 9) => 2
      strpos('ab', 'a', -5) => 0
      strpos('', '') => 0
      replace('', '', 'x') => 'x'
      substring(s, 1, 3) => 'ppl' | null | null | null
      substring('é😀z', 1, -1) => '😀z'
      substring('😀', 0, 1) => '?'
      substring('ab', 1, 9223372036854775807) => 'b'
      substring('ab', -1, 1) => ! Function [substring]: argument 2 cannot be negative
      left(s, 2) => 'ap' | null | '7' | ''
      right(s, 2) => 'le' | null | '7' | ''
      right(s, n) => ! cannot be negative
      replace(s, 'p', '$1') => 'a$1$1le' | null | '7' | ''
      replace('aaa', 'aa', 'b') => 'ba'
      replace('aé', '', '.') => '.a.é.'
      upper('straße é') => 'STRASSE É'
      lower('ΟΔΟΣ I') => 'οδος i'
      reverse('a😀é') => 'é😀a'
      repeat(s, n) => 'appleappleapple' | null | null | null
      repeat('', 9223372036854775807) => ''
      lpad(s, 4, 'xy') => 'appl' | null | 'xyx7' | 'xyxy'
      rpad(s, 2, '') => 'ap' | null | '7' | ''
      rpad('a', n, 'é') => 'aéé' | null | '' | null
      trim('  a\t ') == 'a\t' => 1
      trim(s, 'ea') => 'ppl' | null | '7' | ''
      ltrim('éèaé', 'èé') => 'aé'
      rtrim(' a ') => ' a'
      trim(' a', null) => ' a'
      parse_long(s) => null | null | 7 | null
      parse_long('0xFF', 16) + parse_long('+11', 2) => 258
      parse_long('1.0') => null
      parse_long('1', 99) => null
      decode_base64_utf8('w6k=') => 'é'
      decode_base64_utf8('*') => ! is not Base64)x");
}

TEST_CASE("format follows Java") {
  checkExpressions(R"x(
      format('%s:%d:%.1f', s, n, d) => 'apple:3:1.5' | 'null:null:n' | '7:-2:-0.5' | ':0:0.0'
      format('%2$s %1$s %<s %s', 'a', 'b') => 'b a a a'
      format('[%4s|%-4S|%.2s]', 'é', 'é', 'abc') => '[   é|É   |ab]'
      format('%,d %05d %+d %(d', 1234567, -42, 1, -1) => '1,234,567 -0042 +1 (1)'
      format('%x %#06X %o', -1, 255, 8) => 'ffffffffffffffff 0X00FF 10'
      format('%.2f %.0f %.2f %f', 2.675, 0.5, 0.001, 99.9999999) => '2.68 1 0.00 100.000000'
      format('%,.1f %.3f %5.1f', 1234567.25, 0.0125, NaN) => '1,234,567.3 0.013   NaN'
      format('%e %.1E', 12345.678, 0.00999) => '1.234568e+04 1.0E-02'
      format('%g %.2g %g', 12.5, 123.0, 0.0) => '12.5000 1.2e+02 0.00000'
      format('%b %b 100%%', 0, null) => 'true false 100%'
      format('100%') => '100%'
      format('%d', 1.5, 'a') => '%d; 1.5; a'
      format('%s %s', 1) => '%s %s; 1'
      format(null, 1) => null
      format('%tY', 0) => ! the conversion [%t] is not supported)x");
}

TEST_CASE("Patterns match, extract, replace and split") {
  checkExpressions(R"x(
      like(s, 'a_p%') => 1 | null | 0 | 0
      like('5%', '_!%', '!') + like('55', '_!%', '!') => 1
      like(s, 'a', 'ab') => ! the escape must be one character
      contains_string(s, 'PP') => 0 | null | 0 | 0
      icontains_string(s, 'PP') => 1 | null | 0 | 0
      regexp_like(s, '^\\d*$') => 0 | null | 1 | 1
      regexp_like('x7', s) => 0 | null | 1 | 1
      regexp_like(s, null) => null | null | null | null
      regexp_like(s, '(') => ! Function [regexp_like]: The pattern [(] is not supported
      regexp_extract(s, 'p+') => 'pp' | null | null | null
      regexp_extract(s, '(a)?(.*)', 1) => 'a' | null | null | null
      regexp_extract(s, '') => '' | null | '' | ''
      regexp_extract('', 'a*') => ''
      regexp_extract(s, '(a)', 2) => ! has no group 2
      regexp_extract(s, 'a(?=p)') => ! is not supported
      regexp_replace(s, '(p+)(l)', '$2\\$$10') => 'al$pp0e' | null | '7' | ''
      regexp_replace('abé', 'b*', '-') => '-a--é-'
      regexp_replace(s, '^.', n) => '3pple' | null | '-2' | ''
      regexp_replace(s, 'a', '$x') => ! a digit must follow $
      string_to_array(s, 'p') => ['a','','le'] | null | ['7'] | ['']
      string_to_array(',a,,', ',') => ['','a']
      string_to_array(',', ',') => []
      string_to_array('aé', '') => ['a','é'])x");
}

TEST_CASE("A text may reach the limit of its size, and no further") {
  checkExpressions(R"x(
      strlen(repeat('ab', 2097152)) => 4194304
      strpos(repeat('a', 4000000), repeat('a', 2000000) + 'b') => -1
      repeat('ab', 2097153) => ! Function [repeat]: The result would exceed the limit of 4 MiB
      repeat(s, 9223372036854775807) => ! limit of 4 MiB
      lpad(s, 9223372036854775807, 'x') => ! limit of 4 MiB
      format('%999999999d', 1) => ! limit of 4 MiB
      replace(repeat('a', 100000), 'a', repeat('b', 100000)) => ! limit of 4 MiB
      regexp_replace(repeat('a', 100000), 'a', repeat('b', 100000)) => ! limit of 4 MiB)x");
}

TEST_CASE("What an expression computes from literals is limited as a whole") {
  std::string source = "greatest(s";
  for (int argument = 0; argument < 17; ++argument) {
    source += ", repeat(repeat('a', 1000), 4000)";
  }
  CHECK_FAILS(parseExpression(source + ')'), ResourceLimit, "more than 64 MiB from literals");
}

TEST_CASE("lookup reads the table that the broker fills in") {
  const auto withLookup = [](std::string_view source) {
    auto expr = parseExpression(source);
    forEachNode(expr, [](Expr& node) {
      if (node.kind == Expr::Kind::Lookup && node.name == "fruit") {
        node.data = LookupTable::encode({{"apple", "red"}, {"3", "three"}, {"b", "bee"}});
      }
    });
    return resultsOf(expr);
  };
  CHECK(withLookup("lookup(s, 'fruit')") == "'red' | null | null | null");
  CHECK(withLookup("lookup(n, 'fruit', 0)") == "'three' | '0' | '0' | '0'");
  CHECK(withLookup("lookup(tags, 'fruit')") == "{null,'bee'} | null | 'bee' | {null,null,null}");
  CHECK_FAILS(withLookup("lookup(s, 'other')"), InvalidInput, "There is no lookup [other]");
  CHECK_FAILS(withLookup("lookup(s, s)"), InvalidInput, "name must be a literal");
}

TEST_CASE("IP addresses are parsed, written and matched") {
  checkExpressions(R"x(
      ipv4_parse('192.168.0.1') => 3232235521
      ipv4_parse(s) => null | null | null | null
      ipv4_parse('1.2.3.256') => null
      ipv4_parse('1.2.3.4\u0000') => null
      ipv4_parse(4294967296) => null
      ipv4_parse(1.0) => null
      ipv4_stringify(n) => '0.0.0.3' | null | null | '0.0.0.0'
      ipv4_stringify('255.0.10.1') => '255.0.10.1'
      ipv4_match(n, '0.0.0.2/31') => 1 | 0 | 0 | 0
      ipv4_match('192.168.255.1', '192.168.7.7/16') => 1
      ipv4_match('192.169.0.1', '192.168.0.0/16') => 0
      ipv4_match('9.9.9.9', '1.0.0.0/0') => 1
      ipv4_match(s, '1.2.3.4') => ! [1.2.3.4] is not a subnet
      ipv4_match(s, '1.2.3.4/33') => ! is not a subnet
      ipv6_match('2001:DB8::1', '2001:db8::/32') => 1
      ipv6_match('2001:db8::1', '2001:db8::/128') => 0
      ipv6_match(s, '::/0') => 0 | 0 | 0 | 0)x");
}

}  // namespace
}  // namespace henge::test
