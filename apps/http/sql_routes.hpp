// Druid's SQL API, and what its routes for queries and for tasks share.
#pragma once

#include "apps/http/sql_planning.hpp"
#include "query/sql/writers/answer_shape.hpp"

namespace henge::http {

using SqlAnswerer = void (*)(const Call& call, const sql::AnswerShape& shape, SqlOutcome outcome);

/// Responds itself if the body cannot be read.
void planPostedSql(const Call& call, std::string body, SqlUse use, SqlAnswerer answer);

/// Sends the query's rows, or why there are none.
void answerSql(const Call& call, const sql::AnswerShape& shape, SqlOutcome outcome);

/// Also ends the inquiry.
Response sqlRefusal(const Error& error, const SqlOutcome& outcome);

}  // namespace henge::http
