#include "base/value.hpp"

#include <cfloat>
#include <cmath>

#include "tests/support/assertions.hpp"

namespace henge {
namespace {

TEST_CASE("Text is a number only as a whole") {
  CHECK(parseNumber("+12") == Value(std::int64_t{12}));
  CHECK(parseNumber("-9223372036854775808") == Value(INT64_MIN));
  CHECK(parseNumber("9223372036854775808") == Value(0x1p63));
  CHECK(parseNumber("1e3") == Value(1000.0));
  CHECK(parseNumber("-Infinity") == Value(-HUGE_VAL));
  CHECK(std::isnan(std::get<double>(parseNumber("NaN"))));
  for (const auto* text : {"", "+", "+-1", "1 ", "12abc", "0x10", "nan", "inf", "infinity"}) {
    CAPTURE(text);
    CHECK(isNull(parseNumber(text)));
  }
}

TEST_CASE("Floating-point numbers are laid out as Java does") {
  CHECK(formatFloating(1) == "1.0");
  CHECK(formatFloating(-0.0) == "-0.0");
  CHECK(formatFloating(0.001) == "0.001");
  CHECK(formatFloating(0.00099) == "9.9E-4");
  CHECK(formatFloating(9'999'999) == "9999999.0");
  CHECK(formatFloating(1e7) == "1.0E7");
  CHECK(formatFloating(-DBL_MAX) == "-1.7976931348623157E308");
  CHECK(formatFloating(roundToFloat(0.1), ValueType::Float) == "0.1");
  CHECK(formatFloating(roundToFloat(0.1)) == "0.10000000149011612");
}

TEST_CASE("A double becomes a long by Java's cast") {
  CHECK(truncateToLong(-1.9) == -1);
  CHECK(truncateToLong(0x1p63) == INT64_MAX);
  CHECK(truncateToLong(-HUGE_VAL) == INT64_MIN);
  CHECK(truncateToLong(std::nan("")) == 0);
}

TEST_CASE("Conversion keeps what the type can hold and else gives null") {
  CHECK(convert("9007199254740993", ValueType::Long) == Value(std::int64_t{9'007'199'254'740'993}));
  CHECK(convert("2.9", ValueType::Long) == Value(std::int64_t{2}));
  CHECK(convert(std::int64_t{16'777'217}, ValueType::Float) == Value(16'777'216.0));
  CHECK(convert(2.0, ValueType::String) == Value("2.0"));
  CHECK(isNull(convert("many", ValueType::Double)));
  CHECK(isNull(convert(Value(), ValueType::String)));
}

}  // namespace
}  // namespace henge
