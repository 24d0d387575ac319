#include "ingest/post/posted_events.hpp"

#include <zlib.h>

#include "base/file_system.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/temporary_folder.hpp"

namespace henge::test {
namespace {

using Catch::Contains;
using Texts = std::vector<std::string>;

Texts textsOf(const PostedEvents& posted) {
  return {posted.events.begin(), posted.events.end()};
}

Texts cut(std::string body, const char* type = "application/json", const char* encoding = "") {
  return textsOf(readPostedEvents({std::move(body), type, encoding}));
}

std::string gzipped(std::string_view text) {
  const TemporaryFolder folder;
  const auto path = folder.path() / "packed";
  auto* file = gzopen(path.c_str(), "wb1");
  gzfwrite(text.data(), 1, text.size(), file);
  gzclose(file);
  return std::string(localFileSystem().map(path).bytes());
}

TEST_CASE("posted JSON gives the same events in any layout") {
  const std::string body =
      GENERATE(R"([{"a":"]"},{"b":[{}]}])", R"({"a":"]"}{"b":[{}]})",
               "\xEF\xBB\xBF{\"a\":\"]\"}\r\n\r\n\xEF\xBB\xBF{\"b\":[{}]}\r\n",
               " [\n{\"a\":\"]\"} ,\n{\"b\":[{}]}\n]\n", R"([{"a":"]"}] [] [{"b":[{}]}])");
  CHECK(cut(body) == Texts{R"({"a":"]"})", R"({"b":[{}]})"});
}

TEST_CASE("a posted object has no line ends, and an empty body no events") {
  CHECK(cut("{\r\n\"a\": \"\\n\"\n}") == Texts{R"({  "a": "\n" })"});
  CHECK(cut("").empty());
  CHECK(cut(" [ ] ").empty());
  CHECK(cut("\n", "text/plain").empty());
}

TEST_CASE("a posted body that is not JSON is refused with the place") {
  const auto [body, message] = GENERATE(table<std::string, std::string>({
      {"{}\n {\"a\":}", "line 2, column 2. Malformed JSON"},
      {"{}\r\n{\"a\":1", "line 2, column 1. The object is cut short"},
      {"{\"a\":\"b}\n{}", "line 1, column 1. The object lacks a quote"},
      {"[{},", "line 1, column 5. The array is not closed"},
      {"[{}", "The array is not closed"},
      {"[{} {}]", "column 5. A comma or a closing bracket is missing"},
      {"[{},]", "A comma must not come before"},
      {"[{},3]", "must be a JSON object. It reads: 3]"},
      {"{},{}", "column 3. An event must be a JSON object"},
      {"a,b", "need Content-Type: text/plain"},
      {R"({"a":{"b":tru}})", "Malformed JSON"},
      {"{'a':1}", "ALLOW_SINGLE_QUOTES, and the body is sent as text/plain"},
      {"{\"a\":\"\xE9\"}", "not UTF-8"},
  }));
  CHECK_THROWS_WITH(cut(body), Contains(message));
}

TEST_CASE("posted text is cut at every kind of line end") {
  CHECK(cut("\xEF\xBB\xBF"
            "a\tb\r\n\r\n c \r{\n",
            "text/plain") == Texts{"a\tb", " c ", "{"});
}

TEST_CASE("a posted body's type may have parameters, in any case") {
  CHECK(cut("{\"é\":1}", "Application/JSON; Charset=\"UTF-8\"; v=1") == Texts{"{\"é\":1}"});
  CHECK(cut("{}{}", "application/x-ndjson").size() == 2);
  CHECK(cut("plain", "text/plain; charset=ISO-8859-1") == Texts{"plain"});
  CHECK_THROWS_WITH(cut("caf\xE9", "text/plain; charset=ISO-8859-1"), Contains("charset [iso-8859-1]"));
  CHECK_THROWS_WITH(cut({"a\0b\0", 4}, "text/plain"), Contains("UTF-16"));
  CHECK_THROWS_WITH(cut("{}", ""), Contains("has no Content-Type"));
  CHECK_THROWS_WITH(cut("{}", "application/x-www-form-urlencoded"), Contains("curl"));
  CHECK_THROWS_WITH(cut(":)\n", "application/x-jackson-smile"), Contains("Smile is not supported"));
  CHECK_THROWS_WITH(cut("{}", "text/xml"), Contains("[text/xml] is not supported"));
}

TEST_CASE("a posted body may be packed with gzip") {
  const auto packed = gzipped("a\n" + std::string(100'000, 'b'));
  CHECK(cut(packed, "text/plain", "GZIP") == Texts{"a", std::string(100'000, 'b')});
  CHECK(cut(gzipped("{}") + gzipped("{}"), "application/json", "x-gzip").size() == 2);
  CHECK_THROWS_WITH(cut(packed.substr(0, packed.size() - 1), "text/plain", "gzip"), Contains("cut short"));
  CHECK_THROWS_WITH(cut("a", "text/plain", "gzip"), Contains("but the body is not"));
  CHECK_THROWS_WITH(cut(packed, "text/plain"), Contains("Content-Encoding: gzip"));
  CHECK_THROWS_WITH(cut(packed, "text/plain", "br"), Contains("[br] is not supported"));
}

TEST_CASE("a posted body is refused past its limits") {
  const auto mebibyte = gzipped(std::string(kMiB, 'a'));
  std::string packed;
  for (std::size_t bytes = 0; bytes < kMaxPostedBytes; bytes += kMiB) {
    packed += mebibyte;
  }
  CHECK(cut(packed, "text/plain", "gzip").at(0).size() == kMaxPostedBytes);
  CHECK_THROWS_WITH(cut(packed + gzipped("a"), "text/plain", "gzip"), Contains("limit of 64 MiB"));

  std::string lines;
  for (std::size_t count = 0; count <= kMaxPostedEvents; ++count) {
    lines += "a\n";
  }
  CHECK_THROWS_WITH(cut(lines, "text/plain"), Contains("limit of 1000000 events"));
}

TEST_CASE("posted events name their datasource in dataSource, or else in feed") {
  const auto split = [](const char* body, const char* type = "application/json") {
    return splitByDatasource(readPostedEvents({body, type}));
  };
  const auto parts =
      split(R"({"feed":"b","dataSource":"a"} {"feed":"b"} {"dataSource":null,"feed":"\u0061"})");
  REQUIRE(parts.size() == 2);
  CHECK(parts.at("a").events.size() == 2);
  CHECK(textsOf(parts.at("b")) == Texts{R"({"feed":"b"})"});
  CHECK_THROWS_WITH(split(R"({"feed":"a"} {"in":{"feed":"a"}})"), Contains("Event 2 has no field"));
  CHECK_THROWS_WITH(split("a", "text/plain"), Contains("datasource in the path"));
}

}  // namespace
}  // namespace henge::test
