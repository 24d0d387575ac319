// Small tables of one column, and what filters make of them.
#pragma once

#include "tests/query/samples.hpp"

namespace henge::test {

/// A filter, the ids of the rows where it is true, and of those where it is false. The rest are unknown.
struct FilterCase {
  std::string filter;
  std::string passing;
  std::string failing;
};

inline void checkFilters(const std::vector<Table>& segments, const std::vector<FilterCase>& cases) {
  Datasource data(segments);
  const auto idsWhere = [&](const std::string& filter) {
    auto ids = data.values("scan", R"("intervals":"1000/3000","columns":["id"],"filter":)" + filter);
    std::erase_if(ids, [](char letter) { return letter == ' ' || letter == '|'; });
    return ids;
  };
  for (const auto& [filter, passing, failing] : cases) {
    CAPTURE(filter);
    CHECK(idsWhere(filter) == passing);
    CHECK(idsWhere(R"({"type":"not","field":)" + filter + "}") == failing);
  }
}

/// A segment with a row for each of the cells, whose ids count up from `firstId`.
inline Table cellsOfType(std::string_view type, int firstId, const std::vector<std::string_view>& cells) {
  std::string rows;
  for (const auto cell : cells) {
    rows += fmt::format(R"({}["2024",{},{}])", rows.empty() ? "" : ",", firstId++, cell);
  }
  return tableOf(fmt::format("id:LONG x:{}", type), rows);
}

}  // namespace henge::test
