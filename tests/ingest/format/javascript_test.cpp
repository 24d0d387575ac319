#include "base/json_writer.hpp"
#include "tests/ingest/format/reading.hpp"

namespace henge::test {
namespace {

FormatReading javaScript(std::string_view function) {
  return FormatReading(R"("format": "javascript", "function": )" + JsonWriter().text(function).take());
}

Events answerTo(std::string_view body, std::string_view line = "x") {
  return withoutPlaces(javaScript(fmt::format("function(line) {{ {} }}", body)).blocks(line, kMiB));
}

TEST_CASE("A function gets each line without its end, wherever blocks end") {
  CHECK(javaScript("function(s) { var p = s.split(' '); return {t: +p[0], rest: p.slice(1)}; };")
            .file("\xEF\xBB\xBF"
                  "1 é\r\n\n2 b c") == Events{"1: t=1 rest=[é]", "3: t=2 rest=[b|c]"});
}

TEST_CASE("A function gets a whole message") {
  CHECK(javaScript("s => ({lines: s.split('\\n').length})").messages({"a\nb\n", "", "c"}) ==
        Events{"0: lines=2", "2: lines=1"});
}

TEST_CASE("A function may return a Map, and hold any kind of value") {
  CHECK(answerTo("return new Map([['a', 09], ['b', new Set([1, 1, 2])], ['c', new Date(0)]])") ==
        Events{"a=9 b=[1|2] c=1970-01-01T00:00:00.000Z"});
  CHECK(answerTo("return {big: 2n ** 62n + 1n, no: NaN, gone: undefined, yes: true, inner: {}}") ==
        Events{"big=4611686018427387905 yes=true inner=nested"});
}

TEST_CASE("A line that gives no event is bad, with the reason") {
  CHECK(answerTo("") == Events{"bad: The function returned undefined, not an object or a Map"});
  CHECK(answerTo("return [1]") == Events{"bad: The function returned a list, not an object or a Map"});
  CHECK(answerTo("return '{}'") == Events{"bad: The function returned a string, not an object or a Map"});
  CHECK(answerTo("return {}", "\xE9") == Events{"bad: The text is not UTF-8"});
  CHECK(answerTo("\nif (line == 'x') throw Error('no'); return {line}", "x\ny") ==
        Events{"bad: The function threw Error: no (line 2 of the function)", "line=y"});
  CHECK_THAT(answerTo("return (function f() { return [f()]; })()").at(0), Catch::Contains("recursion"));
}

TEST_CASE("What is no function is refused with the spec") {
  CHECK_FAILS(javaScript("function(s) { return {"), InvalidInput, "SyntaxError");
  CHECK_FAILS(javaScript("42"), InvalidInput, "must be one function");
}

TEST_CASE("A function has no way out, and sees nothing of an earlier one") {
  CHECK(answerTo("left = 1; return {left}") == Events{"left=1"});
  CHECK(answerTo(R"(return {found: ['left', 'require', 'load', 'read', 'os', 'fetch', 'java', 'WebAssembly',
                                    'ArrayBuffer', 'Uint8Array', 'Map'].filter(name => name in globalThis)})") ==
        Events{"found=[Map]"});
}

TEST_CASE("Specs that take turns keep their compiled functions, and share no globals") {
  constexpr std::string_view kCounter = "s => ({n: globalThis.calls = (globalThis.calls ?? 0) + 1})";
  auto first = javaScript(kCounter);
  auto second = javaScript(kCounter);
  for (int turn = 1; turn <= 3; ++turn) {
    CHECK(first.messages({"x"}) == Events{fmt::format("0: n={}", turn)});
    CHECK(second.messages({"x"}) == Events{fmt::format("0: n={}", turn)});
  }
}

TEST_CASE("Specs share no globals when there are more of them than idle processes") {
  std::deque<FormatReading> readings;
  for (int spec = 0; spec < 20; ++spec) {
    readings.emplace_back(
        R"~("format": "javascript", "function": "s => ({owner: globalThis.owner ??= s})")~");
  }
  for (std::size_t turn = 0; turn < 2 * readings.size(); ++turn) {
    const auto spec = turn % readings.size();
    CHECK(readings[spec].messages({std::to_string(spec)}) == Events{fmt::format("0: owner={}", spec)});
  }
}

TEST_CASE("A function starts afresh once it has passed a cap", "[caps_resources]") {
  auto reading = javaScript(R"(s => {
    globalThis.calls = (globalThis.calls ?? 0) + 1;
    while (s == 'slow');
    for (var all = []; s == 'big';) all.push(new Array(1e6).fill(0.5));
    return {calls};
  })");
  CHECK(reading.messages({"x"}) == Events{"0: calls=1"});
  for (const auto* cause : {"slow", "big"}) {
    CHECK(withoutProblems(reading.messages({"x", cause})) == Events{"0: calls=2", "1: bad"});
    CHECK(reading.messages({"x"}) == Events{"0: calls=1"});
  }
}

TEST_CASE("A function that passes a cap fails the file, and names the line", "[caps_resources]") {
  CHECK_FAILS(answerTo("while (line == 'b'); return {}", "a\nb\nc"), ResourceLimit,
              "2 seconds for a line, at input, line 2");
  CHECK_FAILS(answerTo("for (var all = [];;) try { all.push(new Array(1e6).fill(0.5)); } catch (e) {}"),
              ResourceLimit, "256 MiB of memory");
  CHECK(answerTo("return {line}") == Events{"line=x"});
}

TEST_CASE("A stream outlives a message that passes a cap, but not three in a row", "[caps_resources]") {
  auto reading = javaScript("s => ({n: [...s.repeat(s == 'big' ? 1e8 : 1).toUpperCase()].length})");
  CHECK(withoutProblems(reading.messages({"big", "ok"})) == Events{"0: bad", "1: n=2"});
  CHECK_FAILS(reading.messages({"big", "big", "big"}), InvalidInput, "3 messages in a row");
}

}  // namespace
}  // namespace henge::test
