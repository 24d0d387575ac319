// Data that several tests share.
#pragma once

#include "tests/query/datasource.hpp"

namespace henge::test {

/// Three segments, of which the first two overlap in time. No row falls between 02:00 and 03:00.
inline std::vector<Table> visits() {
  const auto* schema = "page:STRING tags:STRING size:LONG";
  return {tableOf(schema, R"(["2024-01-01T00:10", "home", ["a","b"], 10],
                             ["2024-01-01T00:30", "cart", "a",       5],
                             ["2024-01-01T01:10", null,   null,      7])"),
          tableOf(schema, R"(["2024-01-01T00:20", "home", ["b","c"], 20],
                             ["2024-01-01T01:20", "help", "c",       null])"),
          tableOf(schema, R"(["2024-01-01T03:10", "cart", "b",       2],
                             ["2024-01-01T03:20", "home", "a",       1])")};
}

/// One row a second from the epoch, in which `id` counts up and `key` is a shuffle of the same numbers.
inline Table numbered(std::int64_t rows) {
  constexpr std::int64_t kPrime = 7919;
  Vector times;
  Vector ids;
  Vector keys;
  for (std::int64_t row = 0; row < rows; ++row) {
    times.longs.push_back(row * 1000);
    ids.longs.push_back(row);
    keys.longs.push_back(row * kPrime % rows);
  }
  return {
      static_cast<std::size_t>(rows),
      {{std::string(kTimeColumn), makeColumn(times)}, {"id", makeColumn(ids)}, {"key", makeColumn(keys)}}};
}

inline const std::string kCount = R"("aggregations":[{"type":"count","name":"rows"}])";
inline const std::string kCountAndSize =
    R"("aggregations":[{"type":"count","name":"rows"},{"type":"longSum","name":"size","fieldName":"size"}])";

}  // namespace henge::test
