// Runs loads, and gives their metrics as a query would.
#pragma once

#include "query/aggregators/registry.hpp"
#include "tests/ingest/loading.hpp"

namespace henge::test {

/// With each metric replaced by what its combiner gives for that row alone.
inline Lines finalizedLinesOf(Table table, const RollupSpec& rollup) {
  for (const auto& metric : rollup.metrics) {
    const auto accumulator = makeAggregator(combinerOf(metric))->makeAccumulator(true);
    const auto column = table.find(metric.name);
    accumulator->resize(table.rows);
    accumulator->merge(column->readAll(), column->dictionary(), sequence(table.rows));
    table.set(metric.name, accumulator->results(sequence(table.rows)));
  }
  return linesOf(table);
}

struct MetricLoader : Loader {
  using Loader::Loader;

  Lines finalized(const std::vector<SegmentEntry>& segments) {
    Lines lines;
    for (const auto& entry : segments) {
      const auto segment = openSegment(deepStorage->read(entry.file.key).value(), entry.file.key, memory);
      std::ranges::move(finalizedLinesOf(segment.table, entry.rollup), std::back_inserter(lines));
    }
    return lines;
  }

  Lines finalized(const std::string& metrics, std::string events) {
    const auto outcome = run({R"("metricsSpec": [)" + metrics + "]"}, std::move(events));
    report = outcome.rows;
    return outcome.error ? Lines{*outcome.error} : finalized(outcome.segments);
  }
};

}  // namespace henge::test
