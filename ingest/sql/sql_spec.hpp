// The JSON of a SQL task: the request as it was posted, with what it was validated against. Planning it again
// therefore gives the same intervals and lookups on any node, and at any later time.
#pragma once

#include "base/json_reader.hpp"
#include "query/sql/catalog.hpp"
#include "query/sql/request/request.hpp"
#include "storage/schema.hpp"

namespace henge {

inline constexpr std::string_view kSqlTaskType = "query_controller";

struct SqlSpec {
  sql::Request request;
  /// CURRENT_TIMESTAMP.
  Timestamp submitted{};
  /// Of the datasources that the statement names.
  Schemas schemas{};
  /// The names of all that there are.
  std::vector<std::string> lookups{};

  [[nodiscard]] sql::Catalog catalog() const;
};

std::vector<sql::StoredField> sqlFieldsOf(const Schema& schema);

std::string writeSqlSpec(const SqlSpec& spec, const TaskId& id);
SqlSpec readSqlSpec(const JsonField& root);

bool isSqlSpec(std::string_view json);

/// The same JSON, to be shown. What a table function is given as its source or to log in with is masked.
std::string sqlSpecWithoutSecrets(std::string_view json);

}  // namespace henge
