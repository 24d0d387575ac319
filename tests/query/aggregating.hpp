// Shorthand for the tests of aggregators.
#pragma once

#include "query/native/aggregator_parser.hpp"
#include "tests/query/samples.hpp"

namespace henge::test {

/// Named after its type. `more` is further members, each after a comma.
inline std::string aggregatorOf(std::string_view type, std::string_view field, std::string_view more = "") {
  return fmt::format(R"({{"type":"{0}","name":"{0}","fieldName":"{1}"{2}}})", type, field, more);
}

inline std::string aggregations(const std::vector<std::string>& aggregators) {
  std::string list;
  for (const auto& aggregator : aggregators) {
    list.append(list.empty() ? "" : ",").append(aggregator);
  }
  return R"("aggregations":[)" + list + "]";
}

inline std::string fieldOf(std::string_view name) {
  return fmt::format(R"({{"type":"fieldAccess","fieldName":"{}"}})", name);
}

/// Named `p`.
inline std::string postAggregatorOf(std::string_view type, std::string_view members) {
  return fmt::format(R"({{"type":"{}","name":"p",{}}})", type, members);
}

/// The JSON of `p`, the last post-aggregator, in each row and without its quotes.
inline std::string postAggregated(Datasource&& data, std::string_view fields,
                                  std::string_view postAggregators, std::string_view type = "timeseries") {
  constexpr std::string_view kKey = R"("p":)";
  const auto answer =
      data.ask(queryOf(type, fmt::format(R"({},"postAggregations":[{}])", fields, postAggregators)));
  std::string values;
  for (auto at = answer.find(kKey); at != std::string::npos; at = answer.find(kKey, at)) {
    at += kKey.size();
    values.append(values.empty() ? "" : " | ").append(answer, at, answer.find('}', at) - at);
  }
  std::erase(values, '"');
  return values;
}

inline AggregatorSpec specOf(const std::string& json) {
  return native::readAggregator(JsonDocument(json).root());
}

/// An accumulator of one group, that has had the column's values in order, all at time 0.
inline std::unique_ptr<Accumulator> accumulated(const AggregatorSpec& spec, const ColumnPtr& column) {
  const auto aggregator = makeAggregator(spec);
  auto accumulator = aggregator->makeAccumulator(true);
  accumulator->resize(1);
  const auto input = aggregator->bindInput(column);
  accumulator->addToOne(
      {input->readAll(), input->dictionary(), Vector{.longs = Buffer<std::int64_t>(input->rows(), 0)},
       Buffer<std::uint64_t>(input->rows(), 0)},
      input->rows(), 0);
  return accumulator;
}

inline Value onlyValueOf(const ColumnPtr& column) {
  return rowsOf(*column).at(0).at(0);
}

inline ColumnPtr longsFrom(std::int64_t first, std::int64_t count, std::int64_t step = 1) {
  Vector numbers;
  for (std::int64_t at = 0; at < count; ++at) {
    numbers.longs.push_back(first + (at * step));
  }
  return makeColumn(std::move(numbers));
}

}  // namespace henge::test
