#include "tests/ingest/format/reading.hpp"

namespace henge::test {
namespace {

FormatReading plainJson(std::string_view more = "") {
  return FormatReading(fmt::format(R"("type": "json"{})", more));
}

TEST_CASE("JSON events may be on lines, pretty-printed or in arrays") {
  for (const auto* text : {
           "{\"t\": 1, \"a\": [{\"t\": 9}]}\n{\"t\": 2, \"b\": \"]}\\\"{\"}\n",
           R"({"t": 1, "a": [{"t": 9}]}{"t": 2, "b": "]}\"{"})",
           R"([{"t":1,"a":[{"t":9}]},{"t":2,"b":"]}\"{"}])",
           "[{\"t\":1,\"a\":[{\"t\":9}]}]\n[]\n[{\"t\":2,\"b\":\"]}\\\"{\"}]\n",
           "{\n\"t\": 1,\n\"a\": [\n{\"t\": 9}\n]\n}\n\n{\n\"t\": 2\n, \"b\":\n\"]}\\\"{\"\n}",
           ("\xEF\xBB\xBF [\r\n {\r\n  \"t\": 1, \"a\": [\r\n{\"t\": 9}]\r\n },\r\n {\"t\": 2, \"b\": "
            "\"]}\\\"{\"}\r\n]\r\n"),
           "{\"t\": 1, \"a\": [{\"t\": 9}]},\n{\"t\": 2, \"b\": \"]}\\\"{\"},\n",
       }) {
    CAPTURE(text);
    CHECK(withoutPlaces(plainJson().file(text)) == Events{"t=1 a=nested", "t=2 b=]}\"{"});
    CHECK(plainJson().messages({text}) == Events{"0: t=1 a=nested", "0: t=2 b=]}\"{"});
  }
  CHECK(plainJson().file("[ ]\n").empty());
}

TEST_CASE("a message of nothing but brackets and commas is a bad event, unless it is an empty array") {
  CHECK(withoutProblems(plainJson().messages({"]", "[", " ,\n", "[,]", "[ ]\n", " "})) ==
        Events{"0: bad", "1: bad", "2: bad", "3: bad"});
}

TEST_CASE("half of a surrogate pair becomes the replacement character") {
  CHECK(plainJson().file(R"({"t": 1, "a": "cut \ud83d", "\uDE00": "\ud83d\uD83D\ude00 \\ud83d"})") ==
        Events{"1: t=1 a=cut \uFFFD \uFFFD=\uFFFD\U0001F600 \\ud83d"});
  CHECK(plainJson().file(R"({"a": "\ude00"})") == Events{"1: a=\uFFFD"});
  CHECK(withoutProblems(plainJson().file(R"({"a": "\q"})")) == Events{"1: bad"});
}

TEST_CASE("names and texts read alike whether or not their event has an escape") {
  for (const std::string escape : {"", R"(, "\u007A": null)"}) {
    const auto read = [&](std::string members) {
      return plainJson().file('{' + members.append(escape) + " }");
    };
    CHECK(read("\"\" \t: \"\" , \"a :\":[ \" ,\" , \"\u00E9\"\t]") == Events{"1: = a :=[ ,|\u00E9]"});
    for (const auto* bad :
         {R"("a": "b": 1)", R"("a": "b" "c")", R"("a": "b""c")", R"("a": "b"c)", R"("a"b: 1)", R"("a": 1"b")",
          R"("a" "b")", R"("a": ["b": 1])", "\"a\": \"b\tc\""}) {
      CAPTURE(bad);
      CHECK(withoutProblems(read(bad)) == Events{"1: bad"});
    }
  }
}

TEST_CASE("a line that is cut anywhere costs only its own event") {
  const std::string line = R"({"t": 1, "a": [{"b": "c,"}, 2], "d": {"e": "\\"}})";
  for (std::size_t length = 1; length < line.size(); ++length) {
    CHECK(withoutProblems(plainJson().file(line.substr(0, length) + "\n{\"t\": 2}\nnone\n{\"t\": 3}\n")) ==
          Events{"1: bad", "2: t=2", "3: bad", "4: t=3"});
  }
}

TEST_CASE("a broken pretty-printed object is one bad event, and its inner objects are none") {
  CHECK(withoutProblems(plainJson().file("{\n \"a\": \"open,\n \"b\": [\n  {\"t\": 9}\n ]\n}\n"
                                         "{\n \"t\": 2\n}\n"
                                         "{\n \"t\": 3\n"
                                         "{\n \"t\": 4\n}\n")) ==
        Events{"1: bad", "7: t=2", "10: bad", "12: t=4"});
}

TEST_CASE("in an array a bad value costs its event, and damage that hides the events fails the file") {
  CHECK(withoutProblems(plainJson().file("[{\"t\": 1},\n{\"t\": NaN},\n{\"t\": 3}]")) ==
        Events{"1: t=1", "2: bad", "3: t=3"});
  for (const std::size_t blockBytes : {std::size_t{8}, kMiB}) {
    const auto read = [&](const char* text) { return plainJson().blocks(text, blockBytes); };
    CHECK_FAILS(read("[{\"t\": 1},\n{\"t\": 2, {\"t\": 3}]"), InvalidInput,
                "At line 2 the JSON array in [input]");
    CHECK_FAILS(read(R"([{"t": 1}, 2, {"t": 3}])"), InvalidInput, "is not an object");
    CHECK_FAILS(read(R"([{"t": 1}, {"t": 2})"), InvalidInput, "is not closed");
    CHECK_FAILS(read(R"([{"t": 1}, {"t": [2])"), InvalidInput, "is not closed");
  }
}

TEST_CASE("a large file is cut into blocks in every layout") {
  for (const auto& [start, item, end] : std::initializer_list<std::array<const char*, 3>>{
           {"[", R"({"t":1},)", "{}]"}, {"", "{\n \"t\": 1\n}\n", ""}, {"", "no JSON\n", ""}}) {
    std::string text = start;
    for (int count = 0; count < 1000; ++count) {
      text += item;
    }
    CHECK(plainJson().countBlocks(text + end, 100) >= 80);
  }
}

TEST_CASE("each feature allows what it names, and only that") {
  for (const auto& [feature, text, event] : std::initializer_list<std::array<const char*, 3>>{
           {"ALLOW_COMMENTS", R"({"a": /* " */ "//x"} // y)", "a=//x"},
           {"ALLOW_YAML_COMMENTS", R"({"a": "#x"} # y)", "a=#x"},
           {"ALLOW_SINGLE_QUOTES", R"({'a': 'it\'s "x"', "b": "'"})", R"(a=it's "x" b=')"},
           {"ALLOW_UNQUOTED_FIELD_NAMES", R"({a_1 : true})", "a_1=true"},
           {"ALLOW_UNQUOTED_CONTROL_CHARS", "{\"a\": \"x\ty\"}", "a=x\ty"},
           {"ALLOW_BACKSLASH_ESCAPING_ANY_CHARACTER", R"({"a": "\x\\\"\u0041"})", R"(a=x\"A)"},
           {"ALLOW_NON_NUMERIC_NUMBERS", R"({"a": [NaN, -Infinity]})", "a=[NaN|-Infinity]"},
           {"ALLOW_TRAILING_COMMA", R"({"a": [1, ], })", "a=[1]"},
       }) {
    CAPTURE(feature);
    const auto with = [](std::string_view name) {
      return plainJson(fmt::format(R"(, "featureSpec": {{"{}": true}})", name));
    };
    CHECK(withoutPlaces(with(feature).file(text)) == Events{event});
    CHECK(withoutPlaces(with(feature).messages({text})) == Events{event});
    const auto* other = feature == std::string("ALLOW_COMMENTS") ? "ALLOW_SINGLE_QUOTES" : "ALLOW_COMMENTS";
    CHECK(withoutProblems(with(other).file(text)).back() == "1: bad");
  }
  CHECK_FAILS(plainJson(R"(, "featureSpec": {"STRICT_DUPLICATE_DETECTION": true})"), InvalidInput,
              "featureSpec.STRICT_DUPLICATE_DETECTION]");
}

TEST_CASE("no block ends within a comment, or at one within an event") {
  auto reading = plainJson(R"(, "featureSpec": {"ALLOW_COMMENTS": true, "ALLOW_YAML_COMMENTS": true})");
  CHECK(reading.file("{\"t\": 1}\n/* gone\n{\"t\": 2}\n{\"t\": 3}\n*/\n{\"t\": \"/*\"}\n{\"t\": 5}\n") ==
        Events{"1: t=1", "6: t=/*", "7: t=5"});
  CHECK(reading.file("{\"t\": 1, \"a\": # inner\n{\"b\": 2}}\n{\"t\": 3}\n") ==
        Events{"1: t=1 a=nested", "3: t=3"});
}

TEST_CASE("a line of comment is told which feature it needs") {
  const auto events = plainJson().file("// one\n# two\n");
  CHECK_THAT(events.at(0), Catch::Contains("ALLOW_COMMENTS"));
  CHECK_THAT(events.at(1), Catch::Contains("ALLOW_YAML_COMMENTS"));
}

TEST_CASE("jsonLowercase changes names and not values") {
  CHECK(FormatReading(R"("format": "jsonLowercase")").file(R"({"T": 1, "Page": "Home"})") ==
        Events{"1: t=1 page=Home"});
}

}  // namespace
}  // namespace henge::test
