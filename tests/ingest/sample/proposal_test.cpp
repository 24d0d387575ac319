#include "ingest/sample/proposal.hpp"

#include "base/json_copy.hpp"
#include "tests/ingest/loading.hpp"

namespace henge::test {
namespace {

class Proposed {
 public:
  explicit Proposed(std::string file)
      : answer_(proposeSpecForFile("events", std::move(file), Loader().context())) {}

  [[nodiscard]] std::string format() const { return copyJson(body()["ioConfig"]["inputFormat"]); }
  [[nodiscard]] JsonField schema() const { return body()["dataSchema"]; }

  /// As "column format".
  [[nodiscard]] std::string time() const {
    return schema()["timestampSpec"]["column"].text() + " " + schema()["timestampSpec"]["format"].textOr("");
  }

  [[nodiscard]] Lines dimensions() const {
    Lines lines;
    for (const auto& item : schema()["dimensionsSpec"]["dimensions"].items()) {
      lines.push_back(item["name"].text() + " " + item["type"].text());
    }
    return lines;
  }

  [[nodiscard]] std::string ambiguities() const { return copyJson(answer_.root()["ambiguities"]); }

 private:
  [[nodiscard]] JsonField body() const { return answer_.root()["spec"]["spec"]; }

  JsonDocument answer_;
};

using Catch::Contains;

TEST_CASE("A clean file leaves nothing ambiguous") {
  const Proposed proposed("time,page,size\n2024-01-01T00:00Z,\"a;b,c\",1\n2024-01-02T00:00Z,d,\n");
  CHECK(proposed.format() == R"({"type":"csv","findColumnsFromHeader":"true"})");
  CHECK(proposed.time() == "time iso");
  CHECK(proposed.dimensions() == Lines{"page string", "size long"});
  CHECK(proposed.ambiguities() == "[]");
}

TEST_CASE("The layout of a table is found") {
  CHECK_THAT(Proposed("a\tb\nx,y\t1\n").format(), Contains("tsv"));
  CHECK_THAT(Proposed("a;b\n1,5;2,5\n").format(), Contains(R"("delimiter":";")"));
  CHECK_THAT(Proposed("Report, final\n\nt|a|b\n1|2|3\n4|5|6\n").format(), Contains(R"("skipHeaderRows":2)"));
  CHECK(Proposed("2024-01-01,x\n2024-01-02,3\n").time() == "column_1 iso");
  CHECK(Proposed("day,2023,2024\n2024-01-01,1,2\n").dimensions() == Lines{"2023 long", "2024 long"});
  CHECK_THAT(Proposed("a,b\nc,d\n").ambiguities(), Contains("it may be data"));
  CHECK(Proposed("a,b,\nx,1,\n").dimensions() == Lines{"a string", "b long"});
  CHECK(Proposed("# Export\n{\"a\": 1, \"b\": 2}\n").dimensions() == Lines{"a long", "b long"});
  CHECK(Proposed("[\n  {\n    \"a\": 1\n  }\n]").format() == R"({"type":"json"})");
}

TEST_CASE("A dimension's type loses nothing") {
  const Proposed table("n,x,zip,id,phone,odd\n1,1,007,99999999999999999999,+49301,3\n-2,.5,1,1,1,n/a\n");
  CHECK(table.dimensions() ==
        Lines{"n long", "x double", "zip string", "id string", "phone string", "odd string"});
  CHECK_THAT(table.ambiguities(), Contains("[odd] holds mostly numbers") && Contains("[n/a]"));
  CHECK(Proposed(R"({"quoted": "1", "list": [1], "flag": true, "none": null})").dimensions() ==
        Lines{"quoted string", "list string", "flag string", "none string"});
  CHECK_THAT(Proposed("a;b\nx;1.250\n").ambiguities(), Contains("may part thousands"));
}

TEST_CASE("The time is the likeliest field, and the others are named") {
  const Proposed several(R"({"id": 1500000000, "seen": "2024-01-01", "ts": 1700000000123456})");
  CHECK(several.time() == "ts micro");
  CHECK_THAT(several.ambiguities(), Contains(R"(["seen","id"])"));
  CHECK_THAT(Proposed(R"({"id": 1500000000})").ambiguities(), Contains("by their size alone"));
  CHECK(Proposed(R"({"n": 5})").schema()["timestampSpec"]["missingValue"].present());
}

TEST_CASE("One late row settles the order of day and month, and a row of totals is named") {
  std::string text = "day,n\n";
  for (int row = 0; row < 1000; ++row) {
    text += row == 901 ? "01/13/2024,1\n" : "01/02/2024,1\n";
  }
  CHECK(Proposed(text).time() == "day MM/dd/yyyy");
  CHECK_THAT(Proposed(text + "Total,1000\n").ambiguities(), Contains("[Total]"));
  const Proposed brief("day,n\n2024-01-01,1\n2024-01-02,2\nTotal,3\n");
  CHECK(brief.time() == "day iso");
  CHECK_THAT(brief.ambiguities(), Contains("[Total]"));
}

TEST_CASE("Decimal commas make numbers only of columns that hold nothing else") {
  CHECK(Proposed("v;n;code;ip;point\n1,5;1.200;10.100;192.168.100.200;1.5\n2;3;A.200;;2\n").dimensions() ==
        Lines{"v double", "n long", "code string", "ip string", "point string"});
}

TEST_CASE("A nested value whose name is taken is named by its path") {
  CHECK(Proposed(R"({"a": {"b": 1}, "a.b": "x"})").dimensions() == Lines{"$.a.b long", "a.b string"});
  CHECK(Proposed(R"({"a.b": "x", "a": {"b": 1}})").dimensions() == Lines{"$.a.b long", "a.b string"});
}

TEST_CASE("Time chunks grow with the time that is covered") {
  const auto granularity = [](std::string_view last) {
    return Proposed(fmt::format("t,n\n2020-01-01,1\n{},1\n", last))
        .schema()["granularitySpec"]["segmentGranularity"]
        .text();
  };
  CHECK(granularity("2020-01-20") == "day");
  CHECK(granularity("2021-01-01") == "month");
  CHECK(granularity("2030-01-01") == "year");
}

TEST_CASE("Input that gives nothing to go by is refused with the reason") {
  CHECK_FAILS(Proposed(" \n"), InvalidInput, "The input is empty");
  CHECK_FAILS(Proposed("one line\nand another\n"), InvalidInput, "Give an inputFormat");
  CHECK_FAILS(Proposed("{'a': 1}\n"), InvalidInput, "double quotes");
  CHECK_FAILS(Proposed("a,b\n"), InvalidInput, "no event");
}

}  // namespace
}  // namespace henge::test
