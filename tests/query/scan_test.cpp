#include "tests/query/samples.hpp"

namespace henge::test {

TEST_CASE("A scan writes rows as objects or as lists") {
  Datasource data(visits());
  CHECK(data.ask(queryOf("scan", R"("limit":1)")) ==
        R"([{"segmentId":"s0","columns":["__time","page","tags","size"],)"
        R"("events":[{"__time":1704067800000,"page":"home","tags":["a","b"],"size":10}],)"
        R"("rowSignature":[{"name":"__time","type":"LONG"},{"name":"page","type":"STRING"},)"
        R"({"name":"tags","type":"STRING"},{"name":"size","type":"LONG"}]}])"
        "\n");
  CHECK(data.ask(queryOf("scan", R"("columns":["size","absent"],"resultFormat":"compactedList",
                                    "order":"descending","limit":2)")) ==
        R"([{"segmentId":null,"columns":["size","absent"],"events":[[1,null],[2,null]],)"
        R"("rowSignature":[{"name":"size","type":"LONG"},{"name":"absent","type":"STRING"}]}])"
        "\n");
}

TEST_CASE("A scan gives rows in stored order or in the order asked for, then skips and cuts") {
  Datasource data(visits());
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"("order":"none")", "10 | 5 | 7 | 20 | null | 2 | 1"},
      {R"("limit":0)", "10 | 5 | 7 | 20 | null | 2 | 1"},
      {R"("offset":2,"limit":2)", "7 | 20"},
      {R"("offset":7)", ""},
      {R"("order":"ascending")", "10 | 20 | 5 | 7 | null | 2 | 1"},
      {R"("order":"descending","offset":1,"limit":4)", "2 | null | 7 | 5"},
      {R"("orderBy":[{"columnName":"__time","order":"descending"}],"limit":1)", "1"},
      {R"("orderBy":[{"columnName":"size","order":"ascending"}],"offset":1,"limit":2)", "1 | 2"},
      {R"("orderBy":[{"columnName":"page","order":"descending"}])", "10 | 20 | 1 | null | 5 | 2 | 7"},
      {R"("orderBy":[{"columnName":"tags"},{"columnName":"size"}])", "7 | 1 | 5 | 10 | 2 | 20 | null"},
      {R"("orderBy":[{"columnName":"absent"}],"limit":2)", "10 | 20"},
  };
  for (const auto& [fields, expected] : cases) {
    CAPTURE(fields);
    CHECK(data.values("scan", R"("columns":["size"],)" + fields) == expected);
  }
}

TEST_CASE("Rows at the same time go by segment, and in reverse when the newest come first") {
  Datasource data({tableOf("n:LONG", R"(["2024",1], ["2024",2])"), tableOf("n:LONG", R"(["2024",3])"),
                   tableOf("n:LONG", R"(["2023",0], ["2024",4])")});
  CHECK(data.values("scan", R"("columns":["n"],"order":"ascending")") == "0 | 1 | 2 | 3 | 4");
  CHECK(data.values("scan", R"("columns":["n"],"order":"descending")") == "4 | 3 | 2 | 1 | 0");
}

TEST_CASE("A scan's batch runs on across segments until it is full or the columns change") {
  auto segments = visits();
  segments.push_back(tableOf("other:FLOAT", R"(["2024-01-02",0.1])"));
  Datasource data(segments);
  const auto batches = [&](std::string_view fields) {
    const JsonDocument answer(R"({"batches":)" + data.ask(queryOf("scan", fields)) + "}");
    std::string sizes;
    for (const auto& batch : answer.root()["batches"].items()) {
      sizes += fmt::format("{}:{} ", batch["segmentId"].text(), batch["events"].items().size());
    }
    return sizes;
  };
  CHECK(batches("") == "s0:7 s3:1 ");
  CHECK(batches(R"("batchSize":3)") == "s0:3 s1:3 s2:1 s3:1 ");
  CHECK(batches(R"("batchSize":4,"columns":["size"])") == "s0:4 s1:4 ");
  CHECK(data.values("scan", R"("offset":7)") == "1704153600000 0.1");
}

TEST_CASE("A scan keeps each segment's types, and a missing column does not turn sorted numbers into text") {
  Datasource data({tableOf("x:LONG", R"(["2021",10], ["2022",9])"), tableOf("", R"(["2023"])"),
                   tableOf("x:DOUBLE", R"(["2024",9.5])")});
  CHECK(data.values("scan", R"("columns":["x"])") == "10 | 9 | null | 9.5");
  CHECK(data.values("scan", R"("columns":["x"],"orderBy":[{"columnName":"x"}])") ==
        "null | 9.0 | 9.5 | 10.0");
}

TEST_CASE("A scan is not ordered by a column that holds numbers in one segment and text in another") {
  Datasource data({tableOf("x:LONG", R"(["2024",9], ["2024",10])"), tableOf("x:STRING", R"(["2024","5"])")});
  MemoryBudget memory(kGiB);
  InlineExecutor executor;
  const SystemClock clock;
  const auto query = queryOf("scan", R"("orderBy":[{"columnName":"x"}],"limit":1)");
  for (const std::size_t servers : {1, 2}) {
    CHECK_FAILS(data.ask(query, {.servers = servers}, {memory, executor, clock}), InvalidInput,
                "ordered by [x]");
  }
}

TEST_CASE("A scan finds its rows past many chunks, and among more rows than a sort holds at once") {
  Datasource data({numbered(300'000), numbered(1)});
  CHECK(data.values("scan", R"("columns":["id"],"offset":299999)") == "299999 | 0");
  CHECK(data.values("scan", R"("columns":["id"],"order":"descending","offset":299998)") == "1 | 0 | 0");
  CHECK(data.values("scan", R"("columns":["key"],"orderBy":[{"columnName":"key"}],"limit":4)") ==
        "0 | 0 | 1 | 2");
}

TEST_CASE("A timeBoundary gives the times of the first and last matching rows") {
  Datasource data(visits());
  CHECK(data.ask(R"({"queryType":"timeBoundary","dataSource":{"type":"table","name":"events"}})") ==
        R"([{"timestamp":"2024-01-01T00:10:00.000Z",)"
        R"("result":{"minTime":"2024-01-01T00:10:00.000Z","maxTime":"2024-01-01T03:20:00.000Z"}}])"
        "\n");
  CHECK(data.timedValues("timeBoundary", R"("bound":"maxTime","intervals":"2024/2024-01-01T01:20")") ==
        "2024-01-01T01:10:00.000Z 2024-01-01T01:10:00.000Z");
  CHECK(data.values("timeBoundary", R"("filter":{"type":"selector","dimension":"page","value":"cart"})") ==
        "2024-01-01T00:30:00.000Z 2024-01-01T03:10:00.000Z");
  CHECK(data.ask(queryOf("timeBoundary", R"("filter":{"type":"false"})")) == "[]\n");
}

}  // namespace henge::test
