#include "ingest/kafka/client.hpp"

#include <future>

namespace henge {

TopicSurvey surveyNow(KafkaClient& client) {
  const auto answer = std::make_shared<std::promise<Result<TopicSurvey>>>();
  auto future = answer->get_future();
  client.survey(0ms, [answer](Result<TopicSurvey> survey) { answer->set_value(std::move(survey)); });
  return std::move(future.get().value());
}

}  // namespace henge
