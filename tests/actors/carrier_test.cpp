#include "actors/runtime/carrier.hpp"

#include <future>
#include <latch>

#include "actors/runtime/runtime.hpp"
#include "tests/support/assertions.hpp"

namespace henge::test {
namespace {

/// Of a role that is carried.
class MuteGateway final : public Actor {
 public:
  using Speaks = GatewayProtocol;

  template <class Message>
  static typename Message::Answer on(const Message& /*message*/) {
    return {};
  }
  [[nodiscard]] Status status() const override { return {}; }
};

struct CarriedActor {
  /// Only an idle actor is carried, so this tries until it finds it so.
  void carry(Carrier::Takes takes, const std::function<void(Actor&)>& action) const {
    Carrier carrier(takes);
    while (!carrier.hasLoad()) {
      std::this_thread::yield();
      Carrier::collect([&] { post(actor.address, [](Actor&) {}); });
    }
    post(actor.address, action);
    carrier.run();
  }

  Runtime runtime{{}};
  Ref<GatewayProtocol> actor = runtime.spawn<MuteGateway>();
};

TEST_CASE_METHOD(CarriedActor, "A carrier runs the actor that it wakes, and its job only if it takes jobs") {
  const auto takes = GENERATE(Carrier::Takes::Actors, Carrier::Takes::ActorsAndJobs);
  std::thread::id ofHandler;
  std::promise<std::thread::id> ofJob;
  carry(takes, [&](Actor& self) {
    ofHandler = std::this_thread::get_id();
    self.offload(
        runtime.drivers(), [] { return std::this_thread::get_id(); },
        [&](Result<std::thread::id> thread) { ofJob.set_value(thread.value()); });
  });
  CHECK(ofHandler == std::this_thread::get_id());
  CHECK((ofJob.get_future().get() == ofHandler) == (takes == Carrier::Takes::ActorsAndJobs));
  runtime.shutDown();
}

TEST_CASE_METHOD(CarriedActor, "A carried job holds up neither its actor nor that one's other jobs") {
  std::latch answered(1);
  std::latch finished(1);
  carry(Carrier::Takes::ActorsAndJobs, [&](Actor& self) {
    self.offload(runtime.drivers(), [] {}, [&](const Result<Done>&) { answered.count_down(); });
    self.offload(
        runtime.drivers(), [&] { answered.wait(); }, [&](const Result<Done>&) { finished.count_down(); });
  });
  finished.wait();
  CHECK(answered.try_wait());
  runtime.shutDown();
}

TEST_CASE_METHOD(CarriedActor, "An actor that is never idle does not keep its carrier") {
  std::atomic<bool> isReleased = false;
  std::promise<std::thread::id> ofLastTurn;
  std::function<void(Actor&)> again = [&](Actor& /*self*/) {
    isReleased ? ofLastTurn.set_value(std::this_thread::get_id()) : post(actor.address, again);
  };
  carry(Carrier::Takes::Actors, again);
  isReleased = true;
  CHECK(ofLastTurn.get_future().get() != std::this_thread::get_id());
  runtime.shutDown();
}

TEST_CASE_METHOD(CarriedActor, "Carried jobs count against the limit of their pool") {
  auto& pool = runtime.compute();
  const auto chains = 4 * pool.lanes();
  std::latch ended(static_cast<std::ptrdiff_t>(chains));
  std::atomic<std::size_t> running = 0;
  std::atomic<bool> wasExceeded = false;
  const auto job = [&] {
    if (++running > pool.lanes()) {
      wasExceeded = true;
    }
    std::this_thread::yield();
    --running;
  };
  std::function<void(Actor&, int)> step = [&](Actor& self, int left) {
    self.offload(pool, job,
                 [&, left](const Result<Done>&) { left > 0 ? step(self, left - 1) : ended.count_down(); });
  };
  carry(Carrier::Takes::ActorsAndJobs, [&](Actor& self) {
    for (std::size_t chain = 0; chain < chains; ++chain) {
      step(self, 200);
    }
  });
  ended.wait();
  CHECK_FALSE(wasExceeded);
  runtime.shutDown();
}

}  // namespace
}  // namespace henge::test
