#include "base/json_writer.hpp"

#include <array>
#include <cmath>

#include "base/json_reader.hpp"
#include "tests/support/assertions.hpp"

namespace henge {
namespace {

TEST_CASE("The JSON writer places commas across calls of take") {
  JsonWriter out;
  out.beginObject().key("a").beginArray().integer(INT64_MIN).flag(true);
  CHECK(out.take() == R"({"a":[-9223372036854775808,true)");
  out.null().beginObject().endObject().endArray().key("b").floating(100).endObject();
  CHECK(out.take() == R"(,null,{}],"b":100.0})");
}

TEST_CASE("NaN and the infinities are written as strings") {
  JsonWriter out;
  CHECK(out.floating(std::nan("")).floating(-HUGE_VAL).take() == R"("NaN","-Infinity")");
}

TEST_CASE("Any text is written so that it reads back") {
  std::string text = "Z\xC3\xBCrich \xF0\x9F\x8C\x8D";
  for (int byte = 0; byte < 128; ++byte) {
    text += static_cast<char>(byte);
  }
  JsonWriter out;
  out.beginObject().key(text).text(text).endObject();
  CHECK(JsonDocument(out.take()).root()[text].text() == text);
}

TEST_CASE("A list of texts is written from the items, or from what is made of each") {
  JsonWriter out;
  out.texts(std::vector<std::string>()).texts(std::array{"a", "b"});
  out.texts(std::array{ValueType::Long}, typeName);
  CHECK(out.take() == R"([],["a","b"],["LONG"])");
}

TEST_CASE("Only a final backslash is spelled out") {
  CHECK(JsonWriter().text(R"(a\b\)").take() == R"("a\\b\u005c")");
}

}  // namespace
}  // namespace henge
