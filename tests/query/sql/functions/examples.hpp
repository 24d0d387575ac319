// Tables of SQL expressions with what they give.
#pragma once

#include "tests/query/sql/querying.hpp"

namespace henge::test {

using Examples = std::initializer_list<std::pair<std::string_view, std::string_view>>;

/// Each is a select list, and the rows that it gives over `rest`.
inline void checkValues(Database& database, std::string_view rest, Examples examples) {
  for (const auto& [list, expected] : examples) {
    INFO(list);
    auto shown = attempt([&, list = list] { return database.rows(fmt::format("SELECT {} {}", list, rest)); });
    CHECK((shown.ok() ? shown.value() : shown.error().what()) == expected);
  }
}

/// Without a table.
inline void checkValues(Examples examples) {
  Database database;
  checkValues(database, "", examples);
}

/// Each is a select list over the sample's sales, and a phrase of its error.
inline void checkRefusals(Examples examples) {
  auto database = sampleDatabase();
  for (const auto& [list, phrase] : examples) {
    INFO(list);
    CHECK_FAILS(database.plan(fmt::format("SELECT {} FROM sales", list)), InvalidInput, std::string(phrase));
  }
}

}  // namespace henge::test
