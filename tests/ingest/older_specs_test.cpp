#include "tests/ingest/loading.hpp"
#include "tests/support/temporary_folder.hpp"

namespace henge::test {
namespace {

struct OlderSpec {
  /// Three events in two files, of which two roll up.
  OlderSpec() {
    writeFile(folder.path() / "part-0", "01/03/2024 10:05\thome\t1\n01/03/2024 11:00\tshop\t2\n");
    writeFile(folder.path() / "part-1", "01/03/2024 10:55\thome\t4\n");
  }

  static std::string json(std::string_view type, std::string_view io, std::string_view tuning,
                          std::string_view parser) {
    return fmt::format(R"({{"type": "{}", "spec": {{
        "dataSchema": {{
          "dataSource": "events",
          "parser": {{{}, "parseSpec": {{
            "format": "tsv", "columns": ["at", "page", "bytes"],
            "timestampSpec": {{"column": "at", "format": "dd/MM/yyyy HH:mm"}},
            "dimensionsSpec": {{"dimensions": ["page"]}}}}}},
          "metricsSpec": [{{"type": "longSum", "name": "bytes", "fieldName": "bytes"}}],
          "granularitySpec": {{"type": "uniform", "segmentGranularity": "DAY", "queryGranularity": "HOUR"}}}},
        "ioConfig": {{{}}}, "tuningConfig": {{{}}}}}}})",
                       type, parser, io, tuning);
  }

  [[nodiscard]] std::string firehose(std::string_view tuning, std::string_view moreIo = "",
                                     std::string_view parser = R"("type": "string")") const {
    return json("index",
                fmt::format(R"({}"firehose": {{"type": "local", "baseDir": "{}", "filter": "part-*"}})",
                            moreIo, folder.path().string()),
                tuning, parser);
  }

  [[nodiscard]] std::string hadoop(std::string_view tuning,
                                   std::string_view input = R"("type": "static")") const {
    return json("index_hadoop",
                fmt::format(R"("type": "hadoop", "inputSpec": {{{}, "paths": "{}/part-*"}})", input,
                            folder.path().string()),
                tuning, R"("type": "hadoopyString")");
  }

  LoadOutcome run(std::string spec) {
    return runTask({std::move(spec), {fromMillis(++loader.versions)}}, loader.context());
  }

  const Lines rolledUp{"__time=1709287200000 page=home bytes=5", "__time=1709290800000 page=shop bytes=2"};
  TemporaryFolder folder;
  Loader loader;
};

TEST_CASE_METHOD(OlderSpec, "a parser and a firehose load, with numbers written as strings") {
  const auto outcome = run(firehose(R"("targetPartitionSize": "1", "rowFlushBoundary": "1")"));
  REQUIRE(outcome.error.value_or("").empty());
  CHECK(outcome.segments.size() == 2);
  CHECK(loader.read(outcome.segments) == rolledUp);
}

TEST_CASE_METHOD(OlderSpec, "a Hadoop spec runs on a peon, and rolls up perfectly") {
  const auto outcome = run(hadoop(R"("type": "hadoop", "jobProperties": {"mapreduce.map.memory.mb": "2048"},
                                     "partitionsSpec": {"type": "hashed", "targetPartitionSize": 5000000})"));
  REQUIRE(outcome.error.value_or("").empty());
  CHECK(loader.read(outcome.segments) == rolledUp);
  CHECK(outcome.segments.at(0).partition.kind == PartitionBounds::Kind::Hashed);
  CHECK(outcome.segments.at(0).rowTimes == parseInterval("2024-03-01T10/2024-03-01T11:00:00.001"));
  CHECK(outcome.replaced == Intervals{parseInterval("2024-03-01/2024-03-02")});
}

TEST_CASE_METHOD(OlderSpec, "a Hadoop spec fails at a bad row unless it ignores them") {
  writeFile(folder.path() / "part-2", "teatime\thome\t8\n");
  CHECK_THAT(run(hadoop("")).error.value_or(""), Catch::Contains("part-2, line 1"));
  const auto outcome = run(hadoop(R"("ignoreInvalidRows": true)"));
  CHECK(outcome.rows.unparseable == 1);
  CHECK(loader.read(outcome.segments) == rolledUp);
}

TEST_CASE_METHOD(OlderSpec, "an older spec that is ambiguous or needs Hadoop is refused by its field") {
  for (const auto& [spec, message] : std::initializer_list<std::pair<std::string, const char*>>{
           {firehose("", R"("inputFormat": {"type": "json"},)"), "inputFormat]: cannot go with"},
           {firehose("", R"("inputSource": {"type": "inline", "data": ""},)"), "firehose]: cannot go with"},
           {firehose("", "", R"("type": "protobuf")"), "parser.type]: [protobuf]"},
           {firehose("", "", R"("encoding": "ISO-8859-1")"), "parser.encoding]: [ISO-8859-1]"},
           {hadoop(R"("jobProperties": {"avro.schema.input.value.path": "/a.avsc"})"), "value.path]"},
           {hadoop("", R"("type": "granularity")"), "inputSpec.type]: [granularity]"},
           {hadoop("", R"("type": "static", "inputFormat": "org.apache.orc.mapreduce.OrcInputFormat")"),
            "inputSpec.inputFormat]"},
       }) {
    CAPTURE(spec);
    CHECK_FAILS(describeTask(spec, IngestContext::kDefaultMaxTimeChunks), InvalidInput, message);
  }
}

}  // namespace
}  // namespace henge::test
