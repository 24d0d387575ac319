// Druid's JSON queries, lowered to plans.
#pragma once

#include "query/native/writers/result_writer.hpp"

namespace henge::native {

struct Query {
  Plan plan;
  ResultWriterPtr writer;
  /// Empty unless the client chose one.
  std::string id{};
  Millis timeout{};
  QueryOptions options{};
  /// Its queryType.
  std::string type{};
};

/// Throws InvalidInput, naming the field.
Query readQuery(std::string_view json);

}  // namespace henge::native
