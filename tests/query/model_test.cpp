// Random queries on random data, against a model that takes one row at a time.
#include <map>
#include <random>

#include "tests/query/datasource.hpp"

namespace henge::test {
namespace {

enum ModelColumn : std::uint8_t { Time, Country, User, Tags, Status, Bytes, Price };
constexpr std::array<const char*, 7> kModelNames{"__time", "country", "user", "tags",
                                                 "status", "bytes",   "price"};
using ModelRow = std::array<ValueList, kModelNames.size()>;

/// In this order AND is the least and OR the greatest.
enum class Truth : std::uint8_t { False, Unknown, True };

struct ModelFilter {
  std::string json;
  std::function<Truth(const ModelRow&)> test;
};

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::int64_t below(std::uint64_t limit) { return static_cast<std::int64_t>(engine_() % limit); }

  /// Never null. Rare countries get bitmaps; prices are quarters, so that their sums are exact in any order.
  Value valueOf(ModelColumn column) {
    switch (column) {
      case Country:
        return fmt::format("c{}", below(1 + below(40)));
      case User:
        return fmt::format("u{}", below(20'000));
      case Tags:
        return fmt::format("t{}", below(12));
      case Status:
        return 200 + below(9);
      case Bytes:
        return (below(2000) - 500) * 10'000'019;
      default:
        return static_cast<double>(below(400) - 100) / 4;
    }
  }

 private:
  std::mt19937_64 engine_;
};

/// Segments overlap in time. The second holds statuses as text, and the third has no prices.
Table randomSegment(int number, std::size_t rows, Dice& dice, std::vector<ModelRow>& model) {
  std::array<std::vector<ValueList>, kModelNames.size()> cells;
  std::int64_t time = number * std::int64_t{3'000'000};
  for (std::size_t count = 0; count < rows; ++count) {
    auto& row = model.emplace_back();
    time += dice.below(2000);
    row[Time] = {time};
    for (const auto column : {Country, User, Tags, Status, Bytes, Price}) {
      const bool null = (column == Price && number == 2) || (column != Bytes && dice.below(30) == 0);
      row[column] = {null ? Value() : dice.valueOf(column)};
      while (column == Tags && !null && dice.below(3) == 0) {
        row[column].push_back(dice.valueOf(column));
      }
    }
    for (std::size_t column = 0; column < cells.size(); ++column) {
      cells[column].push_back(row[column]);
    }
    cells[Status].back()[0] = convert(row[Status][0], number == 1 ? ValueType::String : ValueType::Long);
  }
  using enum ValueType;
  const std::array types{Long, String, String, String, number == 1 ? String : Long, Long, Double};
  Table table{rows};
  for (std::size_t column = 0; column < cells.size() - (number == 2 ? 1 : 0); ++column) {
    table.set(kModelNames[column], listColumnOf(types[column], cells[column]));
  }
  return table;
}

ModelFilter valueTest(std::string json, ModelColumn column, std::function<bool(const Value&)> matches) {
  return {std::move(json), [column, matches = std::move(matches)](const ModelRow& row) {
            auto truth = Truth::False;
            for (const auto& value : row[column]) {
              const auto known = !isNull(value) && matches(value) ? Truth::True : Truth::False;
              truth = std::max(truth, isNull(value) ? Truth::Unknown : known);
            }
            return truth;
          }};
}

ModelFilter randomTest(Dice& dice) {
  const auto column = static_cast<ModelColumn>(Country + dice.below(6));
  const auto named = [&](std::string_view type, std::string_view fields) {
    return fmt::format(R"({{"type":"{0}","dimension":"{1}","column":"{1}",{2}}})", type, kModelNames[column],
                       fields);
  };
  std::vector<Value> values(2 + dice.below(12));
  std::ranges::generate(values, [&] { return dice.valueOf(column); });
  switch (dice.below(6)) {
    case 0:
      return {named("null", R"("unused":0)"),
              [column](const ModelRow& row) { return isNull(row[column][0]) ? Truth::True : Truth::False; }};
    case 1:
      return valueTest(named("selector", fmt::format(R"("value":"{}")", textOf(values[0]))), column,
                       [values](const Value& value) { return value == values[0]; });
    case 2: {
      std::string list;
      for (const auto& value : values) {
        list += fmt::format(R"({}"{}")", list.empty() ? "" : ",", textOf(value));
      }
      return valueTest(named("in", R"("values":[)" + list + "]"), column,
                       [values](const Value& value) { return std::ranges::count(values, value) > 0; });
    }
    case 3: {
      const auto start = textOf(values[0]).substr(0, 2);
      return valueTest(named("like", fmt::format(R"("pattern":"{}%")", start)), column,
                       [start](const Value& value) { return textOf(value).starts_with(start); });
    }
    default: {
      std::ranges::sort(values);
      const bool open = dice.below(2) == 0;
      const auto fields = fmt::format(R"("matchValueType":"{}","lower":"{}","upper":"{}","upperOpen":{})",
                                      column < Status ? "STRING" : "DOUBLE", textOf(values.front()),
                                      textOf(values.back()), open);
      return valueTest(named("range", fields), column, [values, open](const Value& value) {
        return value >= values.front() && (open ? value < values.back() : value <= values.back());
      });
    }
  }
}

ModelFilter randomFilter(Dice& dice, int depth) {
  const auto kind = depth == 0 ? 0 : dice.below(4);
  if (kind == 0) {
    return randomTest(dice);
  }
  const auto left = randomFilter(dice, depth - 1);
  if (kind == 1) {
    return {R"({"type":"not","field":)" + left.json + "}", [test = left.test](const ModelRow& row) {
              return static_cast<Truth>(2 - static_cast<int>(test(row)));
            }};
  }
  const auto right = randomFilter(dice, depth - 1);
  return {fmt::format(R"({{"type":"{}","fields":[{},{}]}})", kind == 2 ? "and" : "or", left.json, right.json),
          [kind, one = left.test, other = right.test](const ModelRow& row) {
            return kind == 2 ? std::min(one(row), other(row)) : std::max(one(row), other(row));
          }};
}

struct ModelTotals {
  std::int64_t rows = 0;
  std::int64_t bytes = 0;
  Value dearest;
  Value chosenPrices;

  void add(const ModelRow& row, bool chosen) {
    ++rows;
    bytes += std::get<std::int64_t>(row[Bytes][0]);
    dearest = std::max(dearest, row[Price][0]);
    if (chosen && !isNull(row[Price][0])) {
      chosenPrices =
          std::get<double>(row[Price][0]) + (isNull(chosenPrices) ? 0 : std::get<double>(chosenPrices));
    }
  }
};

struct ModelQuery {
  ModelFilter filter;
  ModelFilter aggregatorFilter;
  Interval interval;
  /// Zero for granularity `all`.
  std::int64_t bucketMillis = 0;
  std::vector<ModelColumn> keys{};
  /// A topN has one key, and its limit holds for each bucket.
  bool isTopN = false;
  std::int64_t limit = 0;

  [[nodiscard]] std::string json() const {
    constexpr std::array kTypes{"LONG", "STRING", "STRING", "STRING", "LONG", "LONG", "DOUBLE"};
    std::string dimensions;
    for (std::size_t at = 0; at < keys.size(); ++at) {
      dimensions += fmt::format(R"({}{{"dimension":"{}","outputName":"k{}","outputType":"{}"}})",
                                at == 0 ? "" : ",", kModelNames[keys[at]], at, kTypes[keys[at]]);
    }
    const auto common = fmt::format(
        R"("intervals":"{}","filter":{},"granularity":{{"type":"{}","duration":{}}},"aggregations":[
        {{"type":"count","name":"rows"}},{{"type":"longSum","name":"bytes","fieldName":"bytes"}},
        {{"type":"doubleMax","name":"dearest","fieldName":"price"}},
        {{"type":"filtered","filter":{},"aggregator":{{"type":"doubleSum","name":"sum","fieldName":"price"}}}}])",
        formatInterval(interval), filter.json, bucketMillis == 0 ? "all" : "duration", bucketMillis,
        aggregatorFilter.json);
    if (isTopN) {
      return queryOf("topN", fmt::format(R"({},"dimension":{},"metric":"rows","threshold":{},
          "context":{{"skipEmptyBuckets":true}})",
                                         common, dimensions, limit));
    }
    return queryOf("groupBy", fmt::format(R"({},"dimensions":[{}],"context":{{"sortByDimsFirst":true}},
        "limitSpec":{{"limit":{},"columns":[{{"dimension":"rows","direction":"descending"}}]}})",
                                          common, dimensions, limit));
  }

  /// The first value of a key is its bucket.
  [[nodiscard]] std::map<ValueList, ModelTotals> groups(const std::vector<ModelRow>& rows) const {
    std::map<ValueList, ModelTotals> groups;
    for (const auto& row : rows) {
      const auto time = std::get<std::int64_t>(row[Time][0]);
      if (!interval.contains(fromMillis(time)) || filter.test(row) != Truth::True) {
        continue;
      }
      std::vector<ValueList> combinations{{bucketMillis == 0 ? 0 : time / bucketMillis}};
      for (const auto column : keys) {
        for (const auto& shorter : std::exchange(combinations, {})) {
          for (const auto& value : row[column]) {
            combinations.emplace_back(shorter).push_back(value);
          }
        }
      }
      for (const auto& key : combinations) {
        groups[key].add(row, aggregatorFilter.test(row) == Truth::True);
      }
    }
    return groups;
  }

  [[nodiscard]] std::string answer(const std::vector<ModelRow>& rows) const {
    const auto all = groups(rows);
    std::multimap<std::pair<std::int64_t, std::int64_t>, const std::pair<const ValueList, ModelTotals>*>
        ranked;
    for (const auto& group : all) {
      ranked.emplace(std::pair(isTopN ? std::get<std::int64_t>(group.first[0]) : 0, -group.second.rows),
                     &group);
    }
    std::map<std::int64_t, std::int64_t> given;
    std::string text;
    for (const auto& [rank, group] : ranked) {
      if (++given[rank.first] > limit) {
        continue;
      }
      const auto& [key, totals] = *group;
      text += text.empty() ? "" : " | ";
      for (const auto& value : std::span(key).subspan(1)) {
        text += textOf(value) + ' ';
      }
      text += fmt::format("{} {} {} {}", totals.rows, totals.bytes, textOf(totals.dearest),
                          textOf(totals.chosenPrices));
    }
    return text;
  }
};

ModelQuery randomQuery(Dice& dice) {
  constexpr std::array<std::int64_t, 5> kBucketMillis{0, 0, 3'600'000, 420'000, 100};
  ModelQuery query{.filter = randomFilter(dice, 3),
                   .aggregatorFilter = randomFilter(dice, 1),
                   .interval = {fromMillis(dice.below(2) * dice.below(6'000'000)),
                                fromMillis(7'000'000 + dice.below(20'000'000))},
                   .bucketMillis = kBucketMillis[dice.below(kBucketMillis.size())]};
  query.isTopN = query.bucketMillis != kBucketMillis.back() && dice.below(3) == 0;
  query.keys.resize(query.isTopN ? 1 : dice.below(4));
  std::ranges::generate(query.keys, [&] { return static_cast<ModelColumn>(Country + dice.below(6)); });
  query.limit = 1 + dice.below(query.isTopN ? 20 : 400);
  return query;
}

}  // namespace

TEST_CASE("Random filters and groupings agree with a model that takes one row at a time") {
  Dice dice(20240101);
  std::vector<ModelRow> rows;
  std::vector<Table> segments;
  for (const std::size_t size : {9000, 4097, 2048, 300}) {
    segments.push_back(randomSegment(static_cast<int>(segments.size()), size, dice, rows));
  }
  Datasource data(segments);
  int answered = 0;
  for (int round = 0; round < 50; ++round) {
    const auto query = randomQuery(dice);
    const auto expected = query.answer(rows);
    CAPTURE(round, query.json());
    REQUIRE(valuesIn(data.ask(query.json())) == expected);
    answered += expected.empty() ? 0 : 1;
  }
  CHECK(answered > 35);
}

}  // namespace henge::test
