// Random events, and the rows that the most naive rollup makes of them.
#pragma once

#include <random>

#include "tests/ingest/loading.hpp"

namespace henge::test {

struct RollupModel {
  static constexpr const char* kSchema = R"(
      "granularitySpec": {"queryGranularity": "hour"},
      "dimensionsSpec": {"dimensions": ["tags", {"name": "code", "type": "long"}]},
      "metricsSpec": [{"type": "count", "name": "events"},
                      {"type": "longSum", "name": "sum", "fieldName": "size"},
                      {"type": "doubleMax", "name": "most", "fieldName": "size"}])";

  struct Metrics {
    std::int64_t events = 0;
    std::optional<std::int64_t> sum{};
    std::int64_t most = INT64_MIN;
  };

  /// Adds an event within two days to the model, and returns its JSON.
  std::string nextEvent() {
    const auto below = [&](std::uint64_t limit) { return static_cast<std::int64_t>(random() % limit); };
    const auto time = below(48 * std::uint64_t{3'600'000});
    auto json = fmt::format(R"({{"t": {})", time);
    auto key = fmt::format("__time={}", time - (time % 3'600'000));
    if (const auto tag = below(40); tag > 0) {
      json += fmt::format(R"(, "tags": ["t{}"{}])", tag, tag < 5 ? R"(, "a")" : "");
      key += fmt::format(" tags={}t{}", tag < 5 ? "a|" : "", tag);
    }
    if (const auto code = below(8) - 2; code < 5) {
      json += fmt::format(R"(, "code": {})", code);
      key += fmt::format(" code={}", code);
    }
    auto& metrics = groups[key];
    ++metrics.events;
    if (const auto size = below(200) - 100; size < 50) {
      json += fmt::format(R"(, "size": {})", size);
      metrics.sum = metrics.sum.value_or(0) + size;
      metrics.most = std::max(metrics.most, size);
    }
    return json + "}\n";
  }

  /// Sorted as text.
  [[nodiscard]] Lines rows() const {
    Lines lines;
    for (const auto& [key, metrics] : groups) {
      lines.push_back(fmt::format("{} events={}", key, metrics.events) +
                      (metrics.sum ? fmt::format(" sum={} most={}.0", *metrics.sum, metrics.most) : ""));
    }
    std::ranges::sort(lines);
    return lines;
  }

  std::mt19937_64 random{7};
  std::map<std::string, Metrics> groups;
};

}  // namespace henge::test
