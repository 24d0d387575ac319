// The body of a request to /druid/v2/sql. These throw InvalidInput, naming the field.
#pragma once

#include "query/sql/request/request.hpp"
#include "query/sql/writers/answer_shape.hpp"

namespace henge::sql {

struct PostedQuery {
  Request request{};
  AnswerShape shape{};
};

PostedQuery readPostedJson(std::string_view json);

/// For a body that is only the statement.
PostedQuery readPostedText(std::string_view text);

}  // namespace henge::sql
