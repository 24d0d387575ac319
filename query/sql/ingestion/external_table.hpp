// Files that a statement reads through EXTERN or one of its shorthands.
#pragma once

#include "query/sql/planner/planner.hpp"

namespace henge::sql {

struct ExternalTable {
  // Druid's JSON, not yet checked. It may hold secrets.
  std::string inputSource{};
  std::string inputFormat{};
  /// Each field of the signature, with its column in the plan. That is empty if nothing reads it.
  std::vector<Output> columns{};
  /// The field from which __time is computed, or empty.
  std::string timeField{};
  ast::Position position{};
};

}  // namespace henge::sql
