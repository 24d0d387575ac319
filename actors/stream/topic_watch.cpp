#include "actors/stream/topic_watch.hpp"

namespace henge {
namespace {

constexpr Millis kSurveyPause = 1s;
/// Being longer than the pause, it draws all streams into one round.
constexpr Millis kSurveyPatience = 2s;
constexpr Millis kReconnectPause = 10s;

}  // namespace

void TopicWatch::connect() {
  peon_.offload(
      setting_.services.runtime.io(),
      [connect = setting_.services.connectToKafka, spec = setting_.spec] { return connect(spec->source); },
      [this](Result<std::shared_ptr<KafkaClient>> client) {
        if (client.ok()) {
          client_ = std::move(client.value());
          lastContact_ = peon_.now();
          survey(0ms);
        } else {
          hooks_.surveyed(client.error(), peon_.now());
          peon_.after(kReconnectPause, [this] { connect(); });
        }
      });
}

void TopicWatch::survey(Millis patience) {
  const auto answered = [this, asked = peon_.now()](Result<TopicSurvey> found) {
    goOnAfter(found);
    hooks_.surveyed(std::move(found), asked);
  };
  client_->survey(patience, onThreadOf<TopicSurvey>(peon_, answered));
}

void TopicWatch::goOnAfter(Result<TopicSurvey>& survey) {
  if (survey.ok()) {
    lastContact_ = peon_.now();
  } else if (peon_.now() - lastContact_ > kReconnectPause) {
    client_.reset();
    hooks_.disconnected();
    peon_.after(kSurveyPause, [this] { connect(); });
    return;
  }
  const bool isWhole = survey.ok() && survey.value().unreachable.empty();
  peon_.after(kSurveyPause, [this, isWhole] { this->survey(isWhole ? kSurveyPatience : 0ms); });
}

}  // namespace henge
