#include "tests/query/samples.hpp"

namespace henge::test {

TEST_CASE("A timeseries fills the empty buckets between the first row and the last") {
  Datasource data(visits());
  const auto hourly = kCountAndSize + R"(,"granularity":"hour")";
  CHECK(data.ask(queryOf("timeseries", hourly)) ==
        R"([{"timestamp":"2024-01-01T00:00:00.000Z","result":{"rows":3,"size":35}},)"
        R"({"timestamp":"2024-01-01T01:00:00.000Z","result":{"rows":2,"size":7}},)"
        R"({"timestamp":"2024-01-01T02:00:00.000Z","result":{"rows":0,"size":null}},)"
        R"({"timestamp":"2024-01-01T03:00:00.000Z","result":{"rows":2,"size":3}}])"
        "\n");
  CHECK(data.values("timeseries", hourly + R"(,"context":{"skipEmptyBuckets":"true"})") ==
        "3 35 | 2 7 | 2 3");
  CHECK(data.values("timeseries", hourly + R"(,"descending":true,"limit":3)") == "2 3 | 0 null | 2 7");
  CHECK(data.values("timeseries", hourly + R"(,"filter":{"type":"false"})") ==
        "0 null | 0 null | 0 null | 0 null");
}

TEST_CASE("A timeseries reads and fills only its intervals") {
  Datasource data(visits());
  const auto hourly = kCount + R"(,"granularity":"hour","intervals":)";
  CHECK(data.timedValues("timeseries",
                         hourly + R"(["2024-01-01T00:20/2024-01-01T00:30","2024-01-01T02/2025"])") ==
        "2024-01-01T00:00:00.000Z 1 | 2024-01-01T02:00:00.000Z 0 | 2024-01-01T03:00:00.000Z 2");
  CHECK(data.values("timeseries", hourly + R"(["2024-01-01T02:00/PT1M","2024-01-01T02:30/PT1M"])") == "0");
  CHECK(data.values("timeseries", hourly + R"(["2024/2024-01-01T00:25","2024/2024-01-01T01"])") == "3");
  CHECK(data.ask(queryOf("timeseries", hourly + R"("2020/2021")")) == "[]\n");
}

TEST_CASE("At granularity all a timeseries has one row, at the first row or the start of its intervals") {
  Datasource data(visits());
  CHECK(data.timedValues("timeseries", kCountAndSize) == "2024-01-01T00:10:00.000Z 7 45");
  CHECK(data.timedValues("timeseries", kCount + R"(,"intervals":"2024-01-01T01/2025")") ==
        "2024-01-01T01:00:00.000Z 4");
  const auto before = kCountAndSize + R"(,"intervals":"2020/2021")";
  CHECK(data.timedValues("timeseries", before) == "2020-01-01T00:00:00.000Z 0 null");
  CHECK(data.values("timeseries", before + R"(,"context":{"skipEmptyBuckets":true})").empty());
  CHECK(data.ask(queryOf("timeseries", "")) ==
        "[{\"timestamp\":\"2024-01-01T00:10:00.000Z\",\"result\":{}}]\n");
}

TEST_CASE("A datasource without segments answers as one without matching rows") {
  Datasource data({});
  CHECK(data.values("timeseries", kCountAndSize) == "0 null");
  CHECK(data.values("groupBy", kCountAndSize) == "0 null");
  CHECK(data.values("groupBy", R"("dimensions":["page"])").empty());
  for (const auto* type : {"scan", "timeBoundary", "topN"}) {
    CHECK(data.ask(queryOf(type, kCount + R"(,"dimension":"page","metric":"rows","threshold":1)")) == "[]\n");
  }
}

TEST_CASE("Zoned buckets follow the zone's clock changes, and their timestamps carry its offset") {
  Datasource data({tableOf("", R"(["2024-03-09T04:59Z"], ["2024-03-10T05:00Z"], ["2024-03-11T03:59Z"])"),
                   tableOf("", R"(["2024-03-11T04:00Z"])")});
  CHECK(data.timedValues("timeseries", kCount + R"(,"granularity":
          {"type":"period","period":"P1D","timeZone":"America/New_York"})") ==
        "2024-03-08T00:00:00.000-05:00 1 | 2024-03-09T00:00:00.000-05:00 0 | "
        "2024-03-10T00:00:00.000-05:00 2 | 2024-03-11T00:00:00.000-04:00 1");
  CHECK(data.timedValues("groupBy", kCount + R"(,"granularity":
          {"type":"period","period":"P1W","timeZone":"Asia/Kathmandu"})") ==
        "2024-03-04T00:00:00.000+05:45 2 | 2024-03-11T00:00:00.000+05:45 2");
  CHECK(data.timedValues("timeseries", kCount + R"(,"granularity":
          {"type":"duration","duration":172800000,"origin":"2024-03-09T04:00Z"})") ==
        "2024-03-09T04:00:00.000Z 3 | 2024-03-11T04:00:00.000Z 1");
}

TEST_CASE("Buckets may be far more than could be listed, if the empty ones are left out") {
  Datasource data({tableOf("", R"(["1969-12-31T23:59:59.999"], ["2024"])"), tableOf("", R"(["2024"])")});
  const auto finest = kCount + R"(,"granularity":"none")";
  CHECK(data.timedValues("groupBy", finest) == "1969-12-31T23:59:59.999Z 1 | 2024-01-01T00:00:00.000Z 2");
  CHECK_FAILS(data.values("timeseries", finest), ResourceLimit, "skipEmptyBuckets");
}

TEST_CASE("Hidden rows are in no answer, and do not stretch the filled buckets") {
  Datasource data(visits());
  data.hide(0, "2024-01-01T00:30/PT1M");
  data.hide(2, "2024/2025");
  CHECK(data.values("timeseries", kCountAndSize + R"(,"granularity":"hour")") == "2 30 | 2 7");
  CHECK(data.values("groupBy", kCount + R"(,"dimensions":["page"])") == "null 1 | help 1 | home 2");
  CHECK(data.values("scan", R"("columns":["size"],"order":"descending")") == "null | 7 | 20 | 10");
  CHECK(data.values("timeBoundary", "") == "2024-01-01T00:10:00.000Z 2024-01-01T01:20:00.000Z");
}

}  // namespace henge::test
