#include "query/native/virtual_columns.hpp"

#include "tests/query/datasource.hpp"
#include "tests/query/expression/evaluating.hpp"

namespace henge::test {
namespace {

std::string virtualColumn(std::string_view name, std::string_view source, std::string_view more = "") {
  return fmt::format(R"({{"type":"expression","name":"{}","expression":"{}"{}}})", name, source, more);
}

/// Of the column v.
std::string virtualResults(const std::string& columns) {
  const JsonDocument query(fmt::format(R"({{"virtualColumns":[{}]}})", columns));
  auto expr = Expr::column("v");
  native::VirtualColumns(query.root()["virtualColumns"]).inlineInto(expr);
  return resultsOf(expr);
}

/// v reads v1, which reads v2, and so on, each as `pattern` says.
std::string chainOfVirtualColumns(int length, std::string_view pattern) {
  auto columns = virtualColumn("v", "v1") + ',' + virtualColumn(fmt::format("v{}", length), "n");
  for (int link = 1; link < length; ++link) {
    columns += ',' + virtualColumn(fmt::format("v{}", link), fmt::format(fmt::runtime(pattern), link + 1));
  }
  return columns;
}

TEST_CASE("Virtual columns read each other in any order, and hide stored columns") {
  CHECK(virtualResults(virtualColumn("v", "d * 2") + ',' + virtualColumn("d", "n + 1")) ==
        "8 | null | -2 | 2");
  CHECK(virtualResults(virtualColumn("w", "tags + '!'") + ',' + virtualColumn("v", "w + tags"))
            .starts_with("{'a!a','a!b','b!a','b!b'} | null | 'b!b' |"));

  const JsonDocument alone(virtualColumn("n", "n + 1"));
  CHECK(resultsOf(native::readVirtualColumn(alone.root()).expr) == "4 | null | -1 | 1");
}

TEST_CASE("A virtual column's outputType converts text and arrays, and leaves numbers") {
  const auto typed = [](std::string_view source, std::string_view type) {
    return virtualResults(virtualColumn("v", source, fmt::format(R"(,"outputType":"{}")", type)));
  };
  CHECK(typed("d * 1", "LONG") == "1.5 | null | -0.5 | 0.0");
  CHECK(typed("s + '0'", "LONG") == "null | null | 70 | 0");
  CHECK(typed("[1, 2]", "STRING") == "{'1','2'}");
  CHECK(typed("[1, 2]", "ARRAY<LONG>") == "[1,2]");
  CHECK_FAILS(typed("1", "DATE"), InvalidInput, "[DATE] is not supported");
}

TEST_CASE("Filtered virtual columns keep some values of each row") {
  const auto filtered = [](std::string_view type, std::string_view fields) {
    return virtualResults(fmt::format(R"({{"type":"{}","name":"v","delegate":"tags",{}}})", type, fields));
  };
  CHECK(filtered("mv-filtered", R"("values":["a","c"])") == "'a' | null | null | {'c','a','c'}");
  CHECK(filtered("mv-filtered", R"("values":["a"],"isAllowList":false)") == "'b' | null | 'b' | {'c','c'}");
  CHECK(filtered("mv-filtered", R"("values":[])") == "null | null | null | null");
  CHECK(filtered("mv-regex-filtered", R"("pattern":"[ab]|")") == "{'a','b'} | null | 'b' | 'a'");
  CHECK(filtered("mv-prefix-filtered", R"("prefix":"c")") == "null | null | null | {'c','c'}");
}

TEST_CASE("A fallback column is the first that the table has") {
  CHECK(virtualResults(R"({"type":"fallback","name":"v","columns":["missing","s","tags"]})") ==
        "'apple' | null | '7' | ''");
}

TEST_CASE("A query filters, groups and aggregates by virtual columns") {
  Datasource events({expressionSample(), tableOf("n:DOUBLE tags:STRING", R"(["2025-01-01", 0.5, "a"])")});
  const auto columns = fmt::format(
      R"("virtualColumns":[{},{},{}])", virtualColumn("tag", "upper(tags)"), virtualColumn("twice", "n * 2"),
      virtualColumn("year", "timestamp_extract(__time, 'YEAR', '+01:00')", R"(,"outputType":"LONG")"));
  CHECK(events.values("groupBy", columns + R"(,"dimensions":["year","tag"],
      "filter":{"type":"expression","expression":"twice >= 0"},
      "aggregations":[{"type":"doubleSum","name":"sum","fieldName":"twice"}])") ==
        "2024 A 6.0 | 2024 B 6.0 | 2025 A 1.0 | 2025 C 0.0");
}

TEST_CASE("Virtual columns that cannot be written out are refused") {
  CHECK_FAILS(virtualResults(virtualColumn("v", "v + 1")), InvalidInput, "[v] depends on itself");
  CHECK_FAILS(virtualResults(virtualColumn("v", "w") + ',' + virtualColumn("w", "v")), InvalidInput,
              "depends on itself");
  CHECK_FAILS(virtualResults(virtualColumn("v", "1") + ',' + virtualColumn("v", "2")), InvalidInput,
              "[v] names two virtual columns");
  CHECK_FAILS(virtualResults(virtualColumn("__time", "1")), InvalidInput, "cannot be empty or __time");
  CHECK_FAILS(virtualResults(virtualColumn("v", "1 +")), InvalidInput, "virtualColumns[0].expression");
  CHECK_FAILS(virtualResults(R"({"type":"nested-field","name":"v"})"), InvalidInput,
              "[nested-field] is not supported");

  CHECK(virtualResults(chainOfVirtualColumns(5, "v{0} + v{0}")) == "48 | null | -32 | 0");
  CHECK_FAILS(virtualResults(chainOfVirtualColumns(60, "v{0} + v{0}")), InvalidInput, "50000 terms");
  CHECK_FAILS(virtualResults(chainOfVirtualColumns(300, "v{0} + 1")), InvalidInput, "500 levels");
  CHECK_FAILS(virtualResults(chainOfVirtualColumns(2000, "v{0}")), InvalidInput, "500 levels");
  CHECK_FAILS(virtualResults(chainOfVirtualColumns(20, "v{0} + v{0} + '" + std::string(100'000, 'x') + "'")),
              InvalidInput, "limit of 64 MiB");
}

}  // namespace
}  // namespace henge::test
