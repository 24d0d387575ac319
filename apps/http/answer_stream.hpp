// Runs a query and sends its answer. The next chunk is fetched only when the client has taken the last.
#pragma once

#include "apps/http/staged_opening.hpp"
#include "query/native/native_query.hpp"

namespace henge::http {

using Headers = std::vector<std::pair<std::string, std::string>>;

struct AnswerHead {
  /// Also for an error.
  Headers headers{};
  Headers headersOfRows{};
  std::string_view contentType = "application/json";
};

void streamAnswer(const Call& call, InquiryPtr inquiry, native::Query query, AnswerHead head = {},
                  std::shared_ptr<StagedPlan> stages = nullptr);

}  // namespace henge::http
