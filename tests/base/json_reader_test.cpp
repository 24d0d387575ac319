#include "base/json_reader.hpp"

#include <random>

#include "tests/support/assertions.hpp"

namespace henge {
namespace {

TEST_CASE("A JSON syntax error gives its line and column") {
  CHECK_FAILS(JsonDocument("{\n  \"a\": ?}"), InvalidInput, "line 2, column 8");
  CHECK_FAILS(JsonDocument("{} x"), InvalidInput, "line 1, column 4");
  CHECK_FAILS(JsonDocument(""), InvalidInput, "not valid JSON");
  CHECK_FAILS(JsonDocument("{\"a\": \"\xFF\"}"), InvalidInput, "not valid JSON");
  CHECK_FAILS(JsonDocument("[]"), InvalidInput, "must be a JSON object");
}

TEST_CASE("JSON cut short anywhere is refused") {
  const std::string_view text = R"({"a": [1.5e3, "x\u00e9", true, null], "b": {}})";
  for (std::size_t size = 0; size < text.size(); ++size) {
    CHECK_FAILS(JsonDocument(text.substr(0, size)), InvalidInput, "not valid JSON");
  }
}

TEST_CASE("JSON may nest up to the limit") {
  const auto nested = [](std::size_t depth) {
    return "{\"a\":" + std::string(depth - 1, '[') + std::string(depth - 1, ']') + "}";
  };
  CHECK(JsonDocument(nested(JsonDocument::kMaxDepth)).root()["a"].isArray());
  CHECK_FAILS(JsonDocument(nested(JsonDocument::kMaxDepth + 1)), InvalidInput, "nests deeper");
}

TEST_CASE("An error names the field by its path") {
  const JsonDocument document(R"({"spec": {"metrics": [{"name": "a"}, {"name": [], "size": "big"}]}})");
  const auto spec = document.root()["spec"];
  const auto metric = spec["metrics"].items().at(1);
  CHECK_FAILS(metric["name"].text(), InvalidInput, "[spec.metrics[1].name]: must be a string or a number");
  CHECK_FAILS(metric["size"].number(), InvalidInput, "[spec.metrics[1].size]: must be a number, not [big]");
  CHECK_FAILS(spec["io"]["type"].text(), InvalidInput, "[spec.io.type]: is required");
  CHECK_FAILS(spec["metrics"]["name"], InvalidInput, "[spec.metrics]: must be an object");
  CHECK_FAILS(spec["metrics"].keys(), InvalidInput, "[spec.metrics]: must be an object");
  CHECK_FAILS(spec.items(), InvalidInput, "[spec]: must be a list");
  CHECK_FAILS(metric["size"].parsed(parsePeriod), InvalidInput, "[spec.metrics[1].size]: [big] is not");
}

TEST_CASE("A JSON null is absent and scalars are coerced") {
  const JsonDocument document(
      "\xEF\xBB\xBF"
      R"({"z": null, "n": " 12 ", "flag": "TRUE", "all": [1, 2.5, false]})");
  const auto root = document.root();
  CHECK(root.keys() == std::vector<std::string>{"z", "n", "flag", "all"});
  CHECK(root["z"].textOr("fallback") == "fallback");
  CHECK(root["z"].integerOr(7, 0) == 7);
  CHECK(root["z"].items().empty());
  CHECK(root["n"].integer(0) == 12);
  CHECK(root["flag"].flagOr(false));
  CHECK(root["all"].texts() == std::vector<std::string>{"1", "2.5", "false"});
}

TEST_CASE("A JSON integer must be whole and within its bounds") {
  const JsonDocument document(R"({"whole": 1e3, "part": 1.5, "nan": "NaN", "huge": 18446744073709551615})");
  const auto root = document.root();
  CHECK(root["whole"].integer(1000) == 1000);
  CHECK(root["huge"].integer(0) == INT64_MAX);
  CHECK_FAILS(root["whole"].integer(1001), InvalidInput, "at least 1001");
  CHECK(root["whole"].integer(0, 1000) == 1000);
  CHECK_FAILS(root["whole"].integerOr(5, 0, 999), InvalidInput, "at most 999");
  CHECK_FAILS(root["part"].integer(0), InvalidInput, "whole number");
  CHECK_FAILS(root["nan"].integer(0), InvalidInput, "whole number");
}

TEST_CASE("JSON doubles are read exactly") {
  std::mt19937_64 random(1);
  for (int round = 0; round < 500; ++round) {
    const double value = std::uniform_real_distribution(-1e3, 1e3)(random);
    const JsonDocument document(fmt::format(R"({{"x": {:.17g}}})", value));
    REQUIRE(document.root()["x"].number() == Value(value));
  }
}

TEST_CASE("An unknown choice is refused with the known ones") {
  const Choices<int> choices{{"longSum", 1}, {"count", 2}};
  const JsonDocument document(R"({"known": "LONGSUM", "unknown": "median"})");
  CHECK(document.root()["known"].choose(choices) == 1);
  CHECK(document.root()["absent"].chooseOr(choices, 3) == 3);
  CHECK_FAILS(document.root()["unknown"].chooseOr(choices, 3), InvalidInput,
              "[median] is not supported; use one of: longSum, count");
}

TEST_CASE("An unsupported option is refused only when it is set") {
  const JsonDocument document(
      R"({"unset": [null, false, "false", [], {}], "set": [true, 0, "x", [1], {"a": 1}]})");
  for (const auto& option : document.root()["unset"].items()) {
    CHECK_NOTHROW(option.refuseIfSet());
  }
  for (const auto& option : document.root()["set"].items()) {
    CHECK_FAILS(option.refuseIfSet(), InvalidInput, "is not supported");
  }
}

}  // namespace
}  // namespace henge
