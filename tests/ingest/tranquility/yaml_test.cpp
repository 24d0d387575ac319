#include "ingest/tranquility/yaml.hpp"

#include "base/json_copy.hpp"
#include "tests/support/assertions.hpp"

namespace henge::test {
namespace {

TEST_CASE("YAML gives the same JSON however it was saved") {
  using namespace std::string_literals;
  const auto text = GENERATE("a: [1, x y]\rb: {c: no}"s, "---\na: [1, x y]\nb: {c: no}\n...\n"s,
                             "\xEF\xBB\xBF# note\r\na:\r\n- 1\r\n- x y\r\nb:\r\n  c: false\r\n"s,
                             "{\n\t\"a\":[1,\"x\r\n\t  y\"],\n\t\"b\" : {\"c\":false,},\n}\n"s);
  CHECK(yamlToJson(text) == R"({"a":[1,"x y"],"b":{"c":false}})");
}

TEST_CASE("only YAML's plain scalars have types") {
  CHECK(yamlToJson(R"({a: "1", b: 007, c: -1.5, d: 'no', e: On, f: ~, g: "null", h: "\/\u00e9"})") ==
        R"({"a":"1","b":"007","c":-1.5,"d":"no","e":true,"f":null,"g":"null","h":"/é"})");
}

TEST_CASE("a YAML map's own members win over merged ones, and the first merged over later ones") {
  const JsonDocument document(yamlToJson("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}"));
  const auto merged = document.root()["c"];
  CHECK(merged["x"].text() + merged["y"].text() + merged["z"].text() == "312");
}

TEST_CASE("what is not one YAML map is refused with its line") {
  CHECK_FAILS(yamlToJson("{\"a\": \"1\"\n \"b\": 2}"), InvalidInput, "Line 2");
  CHECK_FAILS(yamlToJson("{\"a\": {\n}"), InvalidInput, "not valid YAML or JSON");
  CHECK_FAILS(yamlToJson("{\"a\": {}},\n\"b\": 2}"), InvalidInput, "Line ");
  CHECK_FAILS(yamlToJson("{\"a\": 1}\n{\"b\": 2}"), InvalidInput, "Line 2");
  CHECK_FAILS(yamlToJson("a: 1\n---\nb: 2"), InvalidInput, "Line 2");
  CHECK_FAILS(yamlToJson("a: 1\nb: caf\xE9"), InvalidInput, "Line 2 is not UTF-8");
  CHECK_FAILS(yamlToJson("a: \"1\nb: 2"), InvalidInput, "a quote before this is never closed");
  CHECK_FAILS(yamlToJson("  a: 1\nb: 2"), InvalidInput, "Line 2, column 1: more follows");
  CHECK_FAILS(yamlToJson("a: *b"), InvalidInput, "Line 1");
  CHECK_FAILS(yamlToJson(""), InvalidInput, "must be a YAML or JSON map");
  CHECK_FAILS(yamlToJson("a=b"), InvalidInput, "must be a YAML or JSON map");
}

TEST_CASE("a Tranquility config in JSON may escape any character") {
  CHECK(JsonDocument(yamlToJson(R"({"a": "\ud83d\ude00"})")).root()["a"].text() == "\U0001F600");
}

TEST_CASE("a slip of typing or pasting in YAML is named") {
  CHECK_FAILS(yamlToJson("```yaml\na: 1\n```"), InvalidInput, "Line 1 is a Markdown fence");
  CHECK_FAILS(yamlToJson("// old\n{\n\"a\": 1}"), InvalidInput,
              "Line 1 has a comment that does not begin with #");
  CHECK_FAILS(yamlToJson("{\"a\": 1, // old\n\"b\": 2}"), InvalidInput, "Line 1 has a comment");
  CHECK_FAILS(yamlToJson("a:\n  b: 1\n\tc: 2"), InvalidInput, "Line 3 is indented with a tab");
  CHECK_FAILS(yamlToJson("a:\n  b:\u00A0x\n  c: 2"), InvalidInput, "Line 2 has a no-break space");
  CHECK_FAILS(yamlToJson("{\n\u00A0\u00A0\"a\": 1}"), InvalidInput,
              "Line 2, column 1: a key has a no-break space");
}

TEST_CASE("YAML's aliases cannot make it endless") {
  CHECK_FAILS(yamlToJson("a: &a [*a]"), InvalidInput, "nests deeper");
  CHECK_FAILS(yamlToJson("a: &a {<<: *a}"), InvalidInput, "nests deeper");
  std::string text = "a0: &a0 [[]]\n";
  for (int level = 1; level < 40; ++level) {
    text += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", level, level - 1);
  }
  CHECK_FAILS(yamlToJson(text), InvalidInput, "past the limit");
}

}  // namespace
}  // namespace henge::test
