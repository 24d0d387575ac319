// Random datasources, both as JSON and as the rows that they give.
#pragma once

#include "tests/query/model/model_filters.hpp"

namespace henge::test {

struct ModelSource {
  std::string json;
  std::vector<ModelRow> rows;
};

/// Gives some countries several regions, and some none.
inline ModelSource joinedToRegions(const ModelSource& left, Dice& dice) {
  std::vector<std::pair<Value, Value>> regions(30);
  std::string rows = R"([null,"nowhere"])";
  for (auto& [country, region] : regions) {
    country = dice.valueOf(Country);
    region = dice.valueOf(Region);
    appendItem(rows, fmt::format(R"(["{}","{}"])", textOf(country), textOf(region)));
  }
  const bool keepsLeft = dice.below(2) == 0;
  ModelSource joined{fmt::format(R"({{"type":"join","joinType":"{}","rightPrefix":"r.","left":{},
      "right":{{"type":"inline","columnNames":["country","region"],"rows":[{}]}},
      "condition":"country == \"r.country\""}})",
                                 keepsLeft ? "LEFT" : "INNER", left.json, rows),
                     {}};
  for (const auto& row : left.rows) {
    const auto before = joined.rows.size();
    for (const auto& [country, region] : regions) {
      if (country == row[Country][0]) {
        joined.rows.emplace_back(row)[Region] = {region};
      }
    }
    if (keepsLeft && joined.rows.size() == before) {
      joined.rows.push_back(row);
    }
  }
  return joined;
}

inline ModelSource withTagsUnnested(const ModelSource& base) {
  ModelSource unnested{fmt::format(R"({{"type":"unnest","base":{},
      "virtualColumn":{{"type":"expression","name":"tag","expression":"tags"}}}})",
                                   base.json),
                       {}};
  for (const auto& row : base.rows) {
    for (const auto& tag : row[Tags]) {
      unnested.rows.emplace_back(row)[Tag] = {tag};
    }
  }
  return unnested;
}

inline ModelSource scannedWith(const ModelFilter& filter, ModelSource inner) {
  inner.json = fmt::format(R"({{"type":"query","query":{{"queryType":"scan","intervals":"1000/3000",
      "dataSource":{},"virtualColumns":{},"filter":{},
      "columns":["__time","country","user","tags","status","bytes","price","r.region","tag"]}}}})",
                           inner.json, kModelVirtualColumns, filter.json);
  std::erase_if(inner.rows, [&](const auto& row) { return filter.test(row) != Truth::True; });
  return inner;
}

inline ModelSource randomSource(const std::vector<ModelRow>& stored, Dice& dice) {
  ModelSource source{R"("events")", stored};
  if (dice.below(3) == 0) {
    source = joinedToRegions(source, dice);
  }
  if (dice.below(3) == 0) {
    source = withTagsUnnested(source);
  }
  if (dice.below(5) == 0) {
    source = scannedWith(randomFilter(dice, 1), std::move(source));
  }
  return source;
}

}  // namespace henge::test
