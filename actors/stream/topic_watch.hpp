// A leader's connection to Kafka. It surveys the source's topics every few seconds, in rounds that all of the
// node's streams share, and connects anew when that keeps failing, since a key or password may have changed.
#pragma once

#include "actors/stream/peon_setting.hpp"

namespace henge {

/// A callback for any thread, which runs `then` on the actor's.
template <class T>
Callback<T> onThreadOf(const Actor& actor, Callback<T> then) {
  return [address = actor.self().address, then = std::move(then)](Result<T> result) {
    post(address, [then, result = std::move(result)](Actor&) mutable { then(std::move(result)); });
  };
}

class TopicWatch {
 public:
  struct Hooks {
    /// The survey began after `asked`.
    std::function<void(Result<TopicSurvey> survey, SteadyTime asked)> surveyed;
    /// What was read through the last client must stop.
    std::function<void()> disconnected;
  };

  TopicWatch(const PeonSetting& setting, Hooks hooks) : setting_(setting), hooks_(std::move(hooks)) {}

  void connect();

  /// Null between connections.
  [[nodiscard]] const std::shared_ptr<KafkaClient>& client() const { return client_; }

 private:
  void survey(Millis patience);
  void goOnAfter(Result<TopicSurvey>& survey);

  const PeonSetting& setting_;
  Actor& peon_ = setting_.peon;
  Hooks hooks_;
  std::shared_ptr<KafkaClient> client_;
  SteadyTime lastContact_;
};

}  // namespace henge
