// What the queries of one node share, used by several at once. `scripts/sanitize thread` watches these.
#include "query/cache/blob_cache.hpp"
#include "tests/query/datasource.hpp"
#include "tests/support/assertions.hpp"

namespace henge::test {
namespace {

TEST_CASE("threads that fill and empty the blob cache get each key's own value") {
  MemoryBudget memory(64 * kKiB);
  BlobCache cache(memory);
  ThreadPool pool(4);
  std::atomic<std::size_t> hits = 0;
  std::atomic<std::size_t> wrong = 0;
  parallelFor(pool, 5000, [&](std::size_t index, std::size_t /*lane*/) {
    const Reservation work(memory, "Work", index % 500 == 0 ? 15 * kKiB : 0);
    const auto key = std::to_string(index % 7 == 0 ? index : index % 5);
    if (const auto value = cache.get({key})) {
      ++(value->bytes().starts_with(key + ' ') ? hits : wrong);
    } else {
      cache.put({key}, Blob(key + std::string(kKiB, ' ')));
    }
  });
  CHECK(hits > 0);
  CHECK(wrong == 0);
}

TEST_CASE("queries at once share segments, dictionaries and common ids") {
  std::vector<Table> segments;
  for (const std::int64_t segment : {0, 1, 2}) {
    std::vector<Value> times;
    std::vector<Value> users;
    for (std::int64_t row = segment * 5000; row < (segment + 1) * 5000; ++row) {
      times.emplace_back(row);
      users.emplace_back(fmt::format("user {}", row % 7001));
    }
    segments.push_back(
        {times.size(),
         {{"__time", columnOf(ValueType::Long, times)}, {"user", columnOf(ValueType::String, users)}}});
  }
  Datasource data(segments);
  const std::array queries{
      queryOf("timeseries", R"("granularity": "all",
          "aggregations": [{"type": "exactDistinct", "name": "n", "fieldName": "user"}])"),
      queryOf("topN", R"("granularity": "all", "dimension": "user", "metric": "n", "threshold": 1,
          "aggregations": [{"type": "count", "name": "n"}])"),
      queryOf("groupBy", R"("granularity": "all", "dimensions": ["user"],
          "filter": {"type": "selector", "dimension": "user", "value": "user 7000"},
          "aggregations": [{"type": "count", "name": "n"}])")};
  const std::array expected{"7001", "user 0 3", "user 7000 2"};

  MemoryBudget memory(kGiB);
  const SystemClock clock;
  ThreadPool pool(4);
  std::vector<std::string> answers(12);
  parallelFor(pool, answers.size(), [&](std::size_t at, std::size_t /*lane*/) {
    answers[at] = data.ask(queries[at % 3], {.sealed = true, .servers = 1 + (at % 2)}, {memory, pool, clock});
  });
  for (std::size_t at = 0; at < answers.size(); ++at) {
    CHECK(valuesIn(answers[at]) == expected[at % 3]);
  }
}

}  // namespace
}  // namespace henge::test
