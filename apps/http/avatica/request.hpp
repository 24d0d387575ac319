// A request of Avatica's JSON protocol. Each kind uses some of the fields.
#pragma once

#include "query/sql/request/request.hpp"

namespace henge::http::avatica {

using StatementId = std::int32_t;

/// What a client has set on its connection. None of it changes an answer.
struct SessionFlags {
  bool autoCommit = true;
  bool readOnly = true;
};

/// The patterns are those of LIKE. What is absent matches everything.
struct CatalogSearch {
  std::optional<std::string> catalog{};
  std::optional<std::string> schemaPattern{};
  std::optional<std::string> tablePattern{};
  std::optional<std::string> columnPattern{};
  std::optional<std::vector<std::string>> tableTypes{};
};

struct Request {
  std::string kind{};
  std::string connection{};
  StatementId statement = 0;
  sql::Context properties{};
  /// Of the property `password`, which is a token. Empty if there is none.
  std::string passwordHash{};
  SessionFlags flags{};
  CatalogSearch search{};
  std::optional<std::string> sql{};
  std::vector<sql::Parameter> parameters{};
  /// For the whole result.
  std::optional<std::uint64_t> maxRows{};
  std::optional<std::uint64_t> frameRows{};
  std::uint64_t offset = 0;
};

/// Throws InvalidInput.
Request readRequest(std::string_view json);

}  // namespace henge::http::avatica
