// Random queries on random data, against a model that takes one row at a time.
#include <map>
#include <set>

#include "tests/query/model/model_sources.hpp"

namespace henge::test {
namespace {

constexpr std::string_view kModelAggregators = R"(
    {"type":"count","name":"rows"},{"type":"longSum","name":"bytes","fieldName":"bytes"},
    {"type":"doubleMax","name":"dearest","fieldName":"cost"},
    {"type":"exactDistinct","name":"users","fieldName":"user"},
    {"type":"longLast","name":"last","fieldName":"bytes"})";

struct ModelTotals {
  std::int64_t rows = 0;
  std::int64_t bytes = 0;
  Value dearest;
  std::set<Value> users{Value()};
  Value lastTime;
  Value last;
  Value chosenPrices;

  void add(const ModelRow& row, bool chosen) {
    ++rows;
    bytes += std::get<std::int64_t>(row[Bytes][0]);
    dearest = std::max(dearest, row[Cost][0]);
    users.insert(row[User][0]);
    if (row[Time][0] >= lastTime) {
      lastTime = row[Time][0];
      last = row[Bytes][0];
    }
    if (chosen && !isNull(row[Price][0])) {
      chosenPrices =
          std::get<double>(row[Price][0]) + (isNull(chosenPrices) ? 0 : std::get<double>(chosenPrices));
    }
  }

  /// Ends with the post-aggregator.
  [[nodiscard]] std::string text() const {
    return fmt::format("{} {} {} {} {} {} {}", rows, bytes, textOf(dearest), users.size() - 1, textOf(last),
                       textOf(chosenPrices), rows - std::ssize(users) + 1);
  }
};

struct ModelQuery {
  enum class Type : std::uint8_t { GroupBy, TopN, Timeseries, Scan };

  Type type;
  ModelSource source;
  ModelFilter filter;
  ModelFilter aggregatorFilter;
  Interval interval;
  /// Zero for granularity `all`.
  std::int64_t bucketMillis = 0;
  std::vector<ModelColumn> keys{};
  /// For each subtotal, a bit for each key that it keeps.
  std::vector<std::int64_t> subtotals{};
  std::int64_t havingMoreRowsThan = 0;
  std::int64_t offset = 0;
  /// In a topN, for each bucket.
  std::int64_t limit = 0;

  [[nodiscard]] std::string subtotalsJson() const {
    std::string lists;
    for (const auto kept : subtotals) {
      std::string names;
      for (std::size_t at = 0; at < keys.size(); ++at) {
        if (keeps(kept, at)) {
          appendItem(names, fmt::format(R"("k{}")", at));
        }
      }
      appendItem(lists, '[' + names + ']');
    }
    return lists;
  }

  [[nodiscard]] std::string ownFields() const {
    std::string dimensions;
    for (std::size_t at = 0; at < keys.size(); ++at) {
      appendItem(dimensions, fmt::format(R"({{"dimension":"{}","outputName":"k{}","outputType":"{}"}})",
                                         kModelNames[keys[at]], at, kModelTypes[keys[at]]));
    }
    switch (type) {
      case Type::GroupBy:
        return fmt::format(R"("queryType":"groupBy","dimensions":[{}],"subtotalsSpec":[{}],
            "having":{{"type":"greaterThan","aggregation":"rows","value":{}}},
            "limitSpec":{{"offset":{},"limit":{},"columns":[{{"dimension":"rows","direction":"desc"}}]}})",
                           dimensions, subtotalsJson(), havingMoreRowsThan, offset, limit);
      case Type::TopN:
        return fmt::format(R"("queryType":"topN","dimension":{},"metric":"rows","threshold":{})", dimensions,
                           limit);
      case Type::Timeseries:
        return fmt::format(R"("queryType":"timeseries","descending":true,"limit":{})", limit);
      default:
        return fmt::format(R"("queryType":"scan","columns":["bytes","__time"],"offset":{},"limit":{},
            "orderBy":[{{"columnName":"bytes"}}])",
                           offset, limit);
    }
  }

  [[nodiscard]] std::string json() const {
    return fmt::format(
        R"({{{},"dataSource":{},"virtualColumns":{},"intervals":"{}","filter":{},
        "granularity":{{"type":"{}","duration":{}}},"aggregations":[{},
        {{"type":"filtered","filter":{},"aggregator":{{"type":"doubleSum","name":"sum","fieldName":"price"}}}}],
        "postAggregations":[{{"type":"expression","name":"repeats","expression":"rows - users"}}],
        "context":{{"skipEmptyBuckets":true,"sortByDimsFirst":true}}}})",
        ownFields(), source.json, kModelVirtualColumns, formatInterval(interval), filter.json,
        bucketMillis == 0 ? "all" : "duration", bucketMillis, kModelAggregators, aggregatorFilter.json);
  }

  static bool keeps(std::int64_t subtotal, std::size_t key) { return subtotal / (1L << key) % 2 == 1; }

  [[nodiscard]] bool matches(const ModelRow& row) const {
    return interval.contains(fromMillis(std::get<std::int64_t>(row[Time][0]))) &&
           filter.test(row) == Truth::True;
  }

  /// Each starts with its bucket and its subtotal.
  [[nodiscard]] std::vector<ValueList> groupsOf(const ModelRow& row, std::int64_t subtotal) const {
    const auto time = std::get<std::int64_t>(row[Time][0]);
    std::vector<ValueList> combinations{{bucketMillis == 0 ? 0 : time / bucketMillis, subtotal}};
    for (std::size_t at = 0; at < keys.size(); ++at) {
      const bool kept = subtotals.empty() || keeps(subtotals[subtotal], at);
      for (const auto& shorter : std::exchange(combinations, {})) {
        for (const auto& value : row[keys[at]]) {
          combinations.emplace_back(shorter).push_back(kept ? value : Value());
        }
      }
    }
    return combinations;
  }

  /// What orders a line of the answer, before its key does.
  using Rank = std::pair<std::int64_t, std::int64_t>;

  [[nodiscard]] std::multimap<Rank, std::string> groupedLines() const {
    std::map<ValueList, ModelTotals> groups;
    for (const auto& row : source.rows) {
      for (std::int64_t subtotal = 0; matches(row) && subtotal < std::max(1L, std::ssize(subtotals));
           ++subtotal) {
        for (const auto& key : groupsOf(row, subtotal)) {
          groups[key].add(row, aggregatorFilter.test(row) == Truth::True);
        }
      }
    }
    std::multimap<Rank, std::string> lines;
    for (const auto& [key, totals] : groups) {
      std::string line;
      for (const auto& value : std::span(key).subspan(2)) {
        line += textOf(value) + ' ';
      }
      const auto bucket = std::get<std::int64_t>(key[0]);
      if (totals.rows > havingMoreRowsThan) {
        lines.emplace(
            Rank(type == Type::TopN ? bucket : 0, type == Type::Timeseries ? -bucket : -totals.rows),
            line + totals.text());
      }
    }
    return lines;
  }

  [[nodiscard]] std::multimap<Rank, std::string> scannedLines() const {
    std::multimap<Rank, std::string> lines;
    for (const auto& row : source.rows) {
      if (matches(row)) {
        lines.emplace(Rank(std::get<std::int64_t>(row[Bytes][0]), std::get<std::int64_t>(row[Time][0])),
                      textOf(row[Bytes][0]) + ' ' + textOf(row[Time][0]));
      }
    }
    return lines;
  }

  [[nodiscard]] std::string answer() const {
    std::map<std::int64_t, std::int64_t> seen;
    std::string text;
    for (const auto& [rank, line] : type == Type::Scan ? scannedLines() : groupedLines()) {
      const auto place = seen[type == Type::TopN ? rank.first : 0]++;
      if (place >= offset && place < offset + limit) {
        text.append(text.empty() ? "" : " | ").append(line);
      }
    }
    return text;
  }
};

ModelQuery randomQuery(const std::vector<ModelRow>& stored, Dice& dice) {
  using enum ModelQuery::Type;
  constexpr std::array kTypes{GroupBy, GroupBy, GroupBy, TopN, TopN, Timeseries, Scan};
  constexpr std::array<std::int64_t, 5> kBucketMillis{0, 0, 3'600'000, 420'000, 100};
  ModelQuery query{.type = kTypes[dice.below(kTypes.size())],
                   .source = randomSource(stored, dice),
                   .filter = randomFilter(dice, 3),
                   .aggregatorFilter = randomFilter(dice, 1),
                   .interval = {fromMillis(dice.below(2) * dice.below(6'000'000)),
                                fromMillis(7'000'000 + dice.below(20'000'000))}};
  query.bucketMillis = kBucketMillis[dice.below(kBucketMillis.size() - (query.type == TopN ? 1 : 0))];
  query.limit = 1 + dice.below(query.type == TopN ? 20 : 400);
  if (query.type == GroupBy) {
    query.keys.resize(dice.below(4));
    query.subtotals.resize(dice.below(2) * dice.below(4));
    query.havingMoreRowsThan = dice.below(2) * dice.below(3);
  } else if (query.type == TopN) {
    query.keys.resize(1);
  }
  if (query.type == GroupBy || query.type == Scan) {
    query.offset = dice.below(2) * dice.below(4);
  }
  std::ranges::generate(query.keys, [&] { return dice.column(); });
  std::ranges::generate(query.subtotals, [&] { return dice.below(8); });
  return query;
}

}  // namespace

/// HENGE_MODEL_SEED tries other data and queries.
TEST_CASE("Random queries agree with a model that takes one row at a time") {
  constexpr int kRounds = 60;
  const char* chosen = std::getenv("HENGE_MODEL_SEED");  // NOLINT(concurrency-mt-unsafe)
  Dice dice(chosen != nullptr ? std::stoull(chosen) : 20240101);
  std::vector<ModelRow> rows;
  std::vector<Table> segments;
  for (const std::size_t size : {9000, 4097, 2048, 300}) {
    segments.push_back(randomSegment(static_cast<int>(segments.size()), size, dice, rows));
  }
  Datasource data(segments);
  int answered = 0;
  for (int round = 0; round < kRounds; ++round) {
    const auto query = randomQuery(rows, dice);
    const auto expected = query.answer();
    CAPTURE(round, query.json());
    REQUIRE(valuesIn(data.ask(query.json())) == expected);
    answered += expected.empty() ? 0 : 1;
  }
  CHECK(answered > kRounds / 2);
}

}  // namespace henge::test
