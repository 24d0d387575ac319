// Lets a test send requests on a simulated runtime, and wait for their answers in simulated time.
#pragma once

#include "actors/runtime/runtime.hpp"

namespace henge::test {

class Client {
 public:
  explicit Client(Runtime& runtime) : runtime_(runtime), actor_(runtime.spawn<Idle>()) {}

  [[nodiscard]] const Ref<Protocol<>>& actor() const { return actor_; }

  /// Throws the request's error.
  template <class P, class Message>
  typename Message::Answer ask(const Ref<P>& to, const Message& message, Millis timeout = kRequestTimeout) {
    std::optional<Result<typename Message::Answer>> answer;
    post(actor_.address, [&](Actor& actor) {
      actor.request(to, message, [&](auto result) { answer = std::move(result); }, timeout);
    });
    for (runtime_.simulate(0ms); !answer;) {
      runtime_.simulate(10ms);
    }
    return std::move(answer->value());
  }

 private:
  struct Idle final : Actor {
    using Speaks = Protocol<>;
    [[nodiscard]] Status status() const override { return {}; }
  };

  Runtime& runtime_;
  Ref<Protocol<>> actor_;
};

}  // namespace henge::test
