// Random filters, both as JSON and as tests of one row.
#pragma once

#include "tests/query/model/model_rows.hpp"

namespace henge::test {

/// In this order AND is the least and OR the greatest.
enum class Truth : std::uint8_t { False, Unknown, True };

struct ModelFilter {
  std::string json;
  std::function<Truth(const ModelRow&)> test;
};

inline ModelFilter valueTest(std::string json, ModelColumn column,
                             std::function<bool(const Value&)> matches) {
  return {std::move(json), [column, matches = std::move(matches)](const ModelRow& row) {
            auto truth = Truth::False;
            for (const auto& value : row[column]) {
              const auto known = !isNull(value) && matches(value) ? Truth::True : Truth::False;
              truth = std::max(truth, isNull(value) ? Truth::Unknown : known);
            }
            return truth;
          }};
}

inline ModelFilter costAbovePrice(double margin) {
  return {fmt::format(R"({{"type":"expression","expression":"cost > price + {}"}})", margin),
          [margin](const ModelRow& row) {
            if (isNull(row[Cost][0])) {
              return Truth::Unknown;
            }
            return row[Cost][0] > Value(std::get<double>(row[Price][0]) + margin) ? Truth::True
                                                                                  : Truth::False;
          }};
}

inline ModelFilter randomTest(Dice& dice) {
  const auto column = dice.column();
  const auto named = [&](std::string_view type, std::string_view fields) {
    return fmt::format(R"({{"type":"{0}","dimension":"{1}","column":"{1}",{2}}})", type, kModelNames[column],
                       fields);
  };
  std::vector<Value> values(2 + dice.below(12));
  std::ranges::generate(values, [&] { return dice.valueOf(column); });
  switch (dice.below(8)) {
    case 0:
      return {named("null", R"("unused":0)"),
              [column](const ModelRow& row) { return isNull(row[column][0]) ? Truth::True : Truth::False; }};
    case 1:
      return valueTest(named("selector", fmt::format(R"("value":"{}")", textOf(values[0]))), column,
                       [values](const Value& value) { return value == values[0]; });
    case 2: {
      std::string list;
      for (const auto& value : values) {
        appendItem(list, '"' + textOf(value) + '"');
      }
      return valueTest(named("in", R"("values":[)" + list + "]"), column,
                       [values](const Value& value) { return std::ranges::count(values, value) > 0; });
    }
    case 3: {
      const auto start = textOf(values[0]).substr(0, 2);
      return valueTest(named("like", fmt::format(R"("pattern":"{}%")", start)), column,
                       [start](const Value& value) { return textOf(value).starts_with(start); });
    }
    case 4: {
      const auto last = textOf(values[0]).back();
      return valueTest(named("regex", fmt::format(R"("pattern":"{}$")", last)), column,
                       [last](const Value& value) { return textOf(value).back() == last; });
    }
    case 5:
      return costAbovePrice(static_cast<double>(dice.below(4)));
    default: {
      std::ranges::sort(values);
      const bool open = dice.below(2) == 0;
      const auto fields = fmt::format(R"("matchValueType":"{}","lower":"{}","upper":"{}","upperOpen":{})",
                                      kModelTypes[column] == std::string_view("STRING") ? "STRING" : "DOUBLE",
                                      textOf(values.front()), textOf(values.back()), open);
      return valueTest(named("range", fields), column, [values, open](const Value& value) {
        return value >= values.front() && (open ? value < values.back() : value <= values.back());
      });
    }
  }
}

inline ModelFilter randomFilter(Dice& dice, int depth) {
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

}  // namespace henge::test
