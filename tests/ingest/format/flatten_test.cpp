#include "tests/ingest/format/reading.hpp"

namespace henge::test {
namespace {

constexpr std::string_view kOrder = R"({"limit": 5, "user": {"name": "ann", "a b": {"c.d": 1}, "none": null},
    "sizes": [4, 1, "x", 7], "empty": [], "id": 1, "id": 9007199254740993,
    "items": [{"sku": "Pen", "price": 2.5, "tags": ["a", "b"]}, {"sku": "ink", "price": 10, "gift": true},
              {"sku": "pad", "price": 5, "tags": []}]})";

std::string extracted(std::string_view type, std::string_view expr) {
  const auto events =
      FormatReading(fmt::format(R"("type": "json", "flattenSpec": {{"useFieldDiscovery": false,
                                        "fields": [{{"name": "x", "type": "{}", "expr": "{}"}}]}})",
                                type, expr))
          .messages({std::string(kOrder)});
  return events.at(0) == "0:" ? "null" : events.at(0).substr(std::string_view("0: x=").size());
}

using PathCases = std::initializer_list<std::pair<const char*, const char*>>;

void checkPaths(std::string_view type, PathCases cases) {
  for (const auto& [expr, value] : cases) {
    CAPTURE(expr);
    CHECK(extracted(type, expr) == value);
  }
}

TEST_CASE("JSONPath finds members, items and slices") {
  checkPaths("path", {{"$.user.name", "ann"},
                      {"user.name", "ann"},
                      {R"($['user'].['a\\u0020b'][\"c.d\"])", "1"},
                      {"$.id", "9007199254740993"},
                      {"$.user", "nested"},
                      {"$.user.none.deeper", "null"},
                      {"$.limit.deeper", "null"},
                      {"$.sizes", "[4|1|x|7]"},
                      {"$.sizes[-1]", "7"},
                      {"$.sizes[4]", "null"},
                      {"$.sizes[3, 0]", "[7|4]"},
                      {"$.sizes[1:3]", "[1|x]"},
                      {"$.sizes[-2:]", "[x|7]"},
                      {"$.items[*].gift", "[null|true|null]"},
                      {"$.items.*.tags[*]", "[a|b]"},
                      {"$.items[*].tags", "nested"},
                      {"$..price", "[2.5|10|5]"}});
}

TEST_CASE("JSONPath's functions pass over what is no number, and give null for none") {
  checkPaths("path", {{"$.sizes.length()", "4"},
                      {"$.user.length()", "3"},
                      {"$.empty.length()", "0"},
                      {"$.absent.length()", "null"},
                      {"$.sizes.min()", "1.0"},
                      {"$.sizes.max()", "7.0"},
                      {"$.sizes.sum()", "12.0"},
                      {"$.sizes.avg()", "4.0"},
                      {"$.sizes[0:2].stddev()", "1.5"},
                      {"$.empty.sum()", "null"},
                      {"$..price.sum()", "17.5"},
                      {"$.items[*].tags.length()", "[2|null|0]"}});
}

TEST_CASE("JSONPath's filters choose items") {
  checkPaths("path", {{"$.items[?(@.sku == 'ink')].price", "[10]"},
                      {"$.items[?(@.price=='5')].sku", "[pad]"},
                      {"$.items[?(@.price > $.limit)].sku", "[ink]"},
                      {"$.items[?(@.price >= 5.0 && @.sku != 'ink')].sku", "[pad]"},
                      {"$.items[?(@.price < 3 || @.gift == true)].sku", "[Pen|ink]"},
                      {"$.items[?(!(@.price <= 5))].sku", "[ink]"},
                      {"$.items[?(@.tags)].sku", "[Pen|pad]"},
                      {"$.items[?(@.tags.length() > 1)].sku", "[Pen]"},
                      {"$.items[?(@.gift == null)].sku", "[Pen|pad]"},
                      {"$.items[?(@.sku =~ /p.*/i)].sku", "[Pen|pad]"},
                      {"$.items[?(@.sku in ['ink', 'pad'])].price", "[10|5]"},
                      {"$.items[?(@.sku nin ['ink'])].price", "[2.5|5]"},
                      {"$.items[?(@.sku == 'none')].price", "[]"},
                      {"$.sizes[?(@ > 2)]", "[4|7]"},
                      {"$..[?(@.gift)].sku", "[ink]"}});
}

TEST_CASE("jq's paths give their first value, or all in brackets") {
  checkPaths("jq", {{".items[1].sku", "ink"},
                    {R"(.user | .\"a b\"[\"c.d\"]?)", "1"},
                    {".items[].sku", "Pen"},
                    {"[.items[] | .sku]", "[Pen|ink|pad]"}});
}

TEST_CASE("an expression that is malformed or not supported is refused with what is wrong") {
  for (const auto& [expr, message] : PathCases{{"$.a[", "expected an index"},
                                               {"$.a b", "['a name']"},
                                               {"$.a.", "expected a name"},
                                               {"$['a", "is not closed"},
                                               {"$['a','b']", "several names"},
                                               {"$.a.concat('x')", "concat() is not supported"},
                                               {"$.a[?(@.b anyof [1])]", "[anyof] is not supported"},
                                               {"$.a[?(@..b)]", "must lead to one value"},
                                               {"$..a..b..c", "at most two"}}) {
    CAPTURE(expr);
    CHECK_FAILS(extracted("path", expr), InvalidInput, message);
  }
  CHECK_FAILS(extracted("path", "$[?" + std::string(5000, '(')), InvalidInput, "limit of 1000 bytes");
  for (const auto* expr : {".a | length", ".a + .b", ".a-b", ".a[] | select(.b)"}) {
    CHECK_FAILS(extracted("jq", expr), InvalidInput, "Of jq only paths are supported");
  }
}

TEST_CASE("flattened fields come first, hide the event's own, and may switch discovery off") {
  const auto read = [](bool discovers) {
    return FormatReading(fmt::format(R"("type": "json", "flattenSpec": {{"useFieldDiscovery": {}, "fields": [
          {{"name": "a", "type": "tree", "nodes": ["a", "b"]}}, {{"name": "r", "type": "root", "expr": "c"}}, "d"]}})",
                                     discovers))
        .file(
            "{\"t\": 1, \"a\": {\"b\": 2}, \"c\": [3], \"d\": 4}\n{\"t\": 2, \"a\": 5}\n{\"a\": {\"b\": "
            "tru}}");
  };
  CHECK(withoutProblems(read(true)) == Events{"1: a=2 r=[3] d=4 t=1 c=[3]", "2: t=2", "3: bad"});
  CHECK(withoutProblems(read(false)) == Events{"1: a=2 r=[3] d=4 t=1", "2: t=2", "3: bad"});
  CHECK_FAILS(FormatReading(R"("type": "json", "flattenSpec": {"fields": ["a", "a"]})"), InvalidInput,
              "[a] twice");
}

}  // namespace
}  // namespace henge::test
