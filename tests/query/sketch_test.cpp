#include "query/expression/cast.hpp"
#include "tests/query/aggregating.hpp"

namespace henge::test {

TEST_CASE("Sketches of few values are exact, and give Druid's types") {
  Datasource data(visits());
  const auto all =
      aggregations({aggregatorOf("hyperUnique", "tags"), aggregatorOf("HLLSketchBuild", "page"),
                    aggregatorOf("thetaSketch", "size"), aggregatorOf("quantilesDoublesSketch", "size")});
  CHECK(data.values("timeseries", all + R"(,"granularity":"hour")") ==
        "3.0 2.0 3.0 3 | 1.0 1.0 1.0 1 | 0.0 0.0 0.0 0 | 2.0 2.0 2.0 2");
  CHECK(data.values("timeseries",
                    aggregations({aggregatorOf("HLLSketchBuild", "page", R"(,"round":true)")})) == "3");
}

TEST_CASE("A number and its text are one value to hyperUnique, and DataSketches' kinds skip empty text") {
  Datasource data({tableOf("x:LONG", R"(["2024",5])"), tableOf("x:DOUBLE", R"(["2024",2.5])"),
                   tableOf("x:STRING", R"(["2024",["5","2.5",""]])")});
  CHECK(data.values("timeseries",
                    aggregations({aggregatorOf("hyperUnique", "x"), aggregatorOf("HLLSketchBuild", "x"),
                                  aggregatorOf("thetaSketch", "x")})) == "3.0 4.0 4.0");
}

TEST_CASE("cardinality counts the values of its fields together, or their combinations") {
  Datasource data({tableOf("a:STRING b:STRING", R"(["2024","x","y"], ["2024","y","x"], ["2024","x","y"],
      ["2024",["x","z"],null], ["2024",["z","x"],null], ["2024",null,null])")});
  const auto counted = [&](const std::string& fields) {
    return data.values("timeseries", aggregations({R"({"type":"cardinality","name":"n",)" + fields + "}"}));
  };
  CHECK(counted(R"("fields":["a",{"type":"default","dimension":"b"}])") == "3.0");
  CHECK(counted(R"("fields":["a","b"],"byRow":true,"round":true)") == "4");
  CHECK(counted(R"("fieldNames":["b"])") == "2.0");
}

TEST_CASE("Distinct counts do not depend on how rows are split, nor on the precision of some parts") {
  for (const auto& [type, coarse, fine] : {std::tuple("HLLSketchBuild", R"(,"lgK":6)", R"(,"lgK":9)"),
                                           {"thetaSketch", R"(,"size":64)", R"(,"size":512)"}}) {
    const auto spec = specOf(aggregatorOf(type, "x", coarse));
    const auto merged = accumulated(specOf(aggregatorOf(type, "x", fine)), longsFrom(0, 2000));
    for (const auto& part : {accumulated(spec, longsFrom(0, 3000)), accumulated(spec, longsFrom(7, 3))}) {
      merged->mergeFrom(*part, sequence(1), sequence(1));
    }
    CHECK(onlyValueOf(merged->states(sequence(1))) ==
          onlyValueOf(accumulated(spec, longsFrom(2999, 3000, -1))->states(sequence(1))));
  }
}

TEST_CASE("A state of another kind or version is refused, and a damaged one never crashes") {
  const auto readAs = [](const AggregatorSpec& spec, const std::string& state) {
    return accumulated(spec, columnOf(ValueType::State, {state}))->results(sequence(1));
  };
  const auto options = R"(,"lgK":4,"size":16,"k":2)";
  const auto foreign = accumulated(specOf(aggregatorOf("hyperUnique", "x")), longsFrom(0, 1));
  const auto hyperUnique = std::get<std::string>(onlyValueOf(foreign->states(sequence(1))));
  for (const auto* type : {"doubleMean", "longFirst", "stringLast", "exactDistinct", "HLLSketchBuild",
                           "thetaSketch", "quantilesDoublesSketch"}) {
    const auto spec = specOf(aggregatorOf(type, "x", options));
    CHECK(functionOf(spec).takesStates);
    CHECK_FAILS(readAs(spec, hyperUnique), InvalidInput, "[hyperUnique] states cannot be read as");
    for (const auto count : {2, 40}) {
      CAPTURE(type, count);
      const auto source = accumulated(spec, castColumn(longsFrom(1, count), ValueType::Double));
      const auto state = std::get<std::string>(onlyValueOf(source->states(sequence(1))));
      CHECK(onlyValueOf(readAs(spec, state)) == onlyValueOf(source->results(sequence(1))));
      CHECK_FAILS(readAs(spec, state.substr(0, 1) + '\2' + state.substr(2)), Corrupt, "version 2");
      CHECK_FAILS(readAs(spec, state.substr(0, state.size() - 1)), Corrupt, "");
      CHECK_FAILS(readAs(spec, state + '\1'), Corrupt, "");
      for (std::size_t at = 2; at < state.size(); ++at) {
        auto damaged = state;
        damaged[at] = static_cast<char>(~damaged[at]);
        const auto outcome = attempt([&] { return readAs(spec, damaged); });
        CHECK((outcome.ok() || outcome.error().kind() == ErrorKind::Corrupt));
      }
    }
  }
}

TEST_CASE("A sketch's accumulator says what it holds") {
  const auto bytesFor = [](std::string_view type, std::int64_t count) {
    return accumulated(specOf(aggregatorOf(type, "x", R"(,"size":1024)")), longsFrom(0, count))->heapBytes();
  };
  CHECK(bytesFor("HLLSketchBuild", 2) == 8);
  CHECK(bytesFor("HLLSketchBuild", 5000) == 4096);
  CHECK(bytesFor("thetaSketch", 5000) == 2 * 8 * 1024);
  CHECK(bytesFor("quantilesDoublesSketch", 5000) == Approx(5 * 8 * 256).epsilon(0.2));
}

TEST_CASE("States that outgrow the memory limit fail their query, and give the memory back") {
  auto table = numbered(100'000);
  table.set("sparse", longsFrom(0, 100'000, 1LL << 33U));
  Datasource data({table});
  MemoryBudget memory(256 * kKiB);
  InlineExecutor executor;
  const SystemClock clock;
  const auto ask = [&](std::string_view type, std::string_view field, std::string_view more) {
    const auto query = queryOf("timeseries", aggregations({aggregatorOf(type, field, more)}));
    return valuesIn(data.ask(query, {}, {memory, executor, clock}));
  };
  for (const auto* type : {"exactDistinct", "thetaSketch", "HLLSketchBuild", "quantilesDoublesSketch"}) {
    CAPTURE(type);
    CHECK_FAILS(ask(type, "sparse", R"(,"size":1048576,"lgK":21,"k":32768)"), ResourceLimit, "memory");
    CHECK(memory.usedBytes() == 0);
    CHECK(std::stod(ask(type, "id", R"(,"size":256)")) == Approx(100'000).epsilon(0.2));
  }
}

TEST_CASE("Options that are out of range or do not work are refused by name") {
  for (const auto& [type, more, phrase] :
       {std::tuple("HLLSketchBuild", R"(,"lgK":22)", "[lgK]: must be from 4 to 21"),
        {"thetaSketch", R"(,"size":1000)", "[size]: must be a power of 2"},
        {"thetaSketch", R"(,"errorBoundsStdDev":0)", "[errorBoundsStdDev]"},
        {"thetaSketch", R"(,"processAsArray":true)", "[processAsArray]"},
        {"quantilesDoublesSketch", R"(,"k":1)", "[k]"},
        {"stringFirst", R"(,"maxStringBytes":-1)", "[maxStringBytes]"},
        {"HLLSketchBuild", R"(,"stringEncoding":"latin1")", "[latin1] is not supported"},
        {"longSum", R"(,"expression":"1")", "[expression]: cannot be given together with [fieldName]"},
        {"cardinality", "", "[fields]"},
        {"javascript", "", "[javascript] is not supported"},
        {"expression", "", "[expression] is not supported"}}) {
    CHECK_FAILS(specOf(aggregatorOf(type, "x", more)), InvalidInput, phrase);
  }
  CHECK_FAILS(accumulated(specOf(aggregatorOf("HLLSketchMerge", "x")), columnOf(ValueType::String, {"AgEH"})),
              InvalidInput, "reads a STRING column");
}

TEST_CASE("A metric is described by its column's type and the aggregator that combines it") {
  const auto described = [](const std::string& json) {
    JsonWriter out;
    native::writeCombiningAggregator(out, specOf(json));
    return storedTypeName(specOf(json)) + out.take();
  };
  CHECK(described(R"({"type":"count","name":"n"})") == R"({"type":"longSum","name":"n","fieldName":"n"})");
  CHECK(described(R"({"type":"HLLSketchBuild","name":"n","fieldName":"x","lgK":9})") ==
        R"(HLLSketch{"type":"HLLSketchMerge","name":"n","fieldName":"n","lgK":9,"round":false,)"
        R"("stringEncoding":"utf16le"})");
  CHECK(described(R"({"type":"longLast","name":"n","fieldName":"x"})") ==
        R"(serializablePairLongLong{"type":"longLast","name":"n","fieldName":"n","timeColumn":"__time"})");
  CHECK_THAT(described(R"({"type":"cardinality","name":"n","fields":["x"],"byRow":true})"),
             Catch::StartsWith(R"(hyperUnique{"type":"hyperUnique")"));
}

}  // namespace henge::test
