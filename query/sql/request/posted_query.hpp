// The body of a request to /druid/v2/sql. These throw InvalidInput, naming the field.
#pragma once

#include "base/json_reader.hpp"
#include "base/json_writer.hpp"
#include "query/sql/request/request.hpp"
#include "query/sql/writers/answer_shape.hpp"

namespace henge::sql {

struct PostedQuery {
  Request request{};
  AnswerShape shape{};
};

PostedQuery readPostedJson(std::string_view json);

/// The members `query`, `context` and `parameters` of an object.
Request readRequest(const JsonField& body);
void writeRequest(JsonWriter& out, const Request& request);

/// For a body that is only the statement.
PostedQuery readPostedText(std::string_view text);

}  // namespace henge::sql
