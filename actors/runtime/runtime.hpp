// Runs roles as typed CAF actors. All of CAF is behind this header, which keeps its syntax and its compile
// time in one folder. Thread-safe.
#pragma once

#include "actors/runtime/actor.hpp"
#include "base/core_scheduler.hpp"

namespace henge {

/// A role with its types erased.
struct Spawnable {
  using Handler = void (*)(Actor& actor, void* message, const std::shared_ptr<PendingAnswer>& answer);

  std::unique_ptr<Actor> actor;
  std::size_t protocolNumber = 0;
  /// By message number.
  std::vector<Handler> handlers{};
};

/// Runs `action` on the actor's thread, unless it has stopped. The actor must be in this process.
void post(const Address& actor, std::function<void(Actor&)> action);

/// Stops an actor of this process.
template <class P>
void stopActor(const Ref<P>& actor) {
  post(actor.address, &Actor::stop);
}

struct Endpoint {
  std::string host;
  std::uint16_t port = 0;
};

class Runtime {
 public:
  struct Options {
    enum class Mode : std::uint8_t {
      Alone,
      Networked,
      Simulated,  ///< No threads: nothing happens, and no time passes, but in simulate().
    };

    Mode mode = Mode::Alone;
    /// Asked of each request and answer, by the message's type name. For tests.
    std::function<bool(std::string_view message)> loses{};
  };

  explicit Runtime(Options options);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  /// Stops every actor and waits for their work. What they use must live until then.
  void shutDown();

  template <class Role, class... Arguments>
  Ref<typename Role::Speaks> spawn(Arguments&&... arguments) {
    using P = typename Role::Speaks;
    static_assert(boost::mp11::mp_contains<AllProtocols, P>::value, "List the protocol in AllProtocols");
    Spawnable role{std::make_unique<Role>(std::forward<Arguments>(arguments)...),
                   boost::mp11::mp_find<AllProtocols, P>::value};
    role.handlers.resize(boost::mp11::mp_size<AllMessages>::value);
    [&]<class... Messages>(boost::mp11::mp_list<Messages...>) {
      ((role.handlers[kMessageNumber<Messages>] = handle<Role, Messages>), ...);
    }(typename P::Messages());
    return {spawnErased(std::move(role))};
  }

  /// For short blocking calls: files, RocksDB, connecting.
  Executor& io();
  /// For work that may take long. It runs here, and shares its parallel loops with compute().
  Executor& drivers();
  Executor& compute();
  /// Like drivers(), but with a thread for each plan, so that a long one keeps no other from starting.
  Executor& queries();
  /// Shares compute() among the plans.
  CoreScheduler& scheduler();
  const Clock& clock();

  // These need Mode::Networked. They block, and throw Unavailable.
  /// Returns the port, which matters if it was 0.
  std::uint16_t listen(const Ref<MemberProtocol>& member, const Endpoint& endpoint);
  Ref<MemberProtocol> connect(const Endpoint& endpoint);

  /// Takes all actors of that member's node to be down. CAF notices this itself only of a node that it is
  /// connected to, not of one that it reaches through the coordinator's.
  void loseNodeOf(const Ref<MemberProtocol>& member);

  void simulate(Millis duration);

 private:
  struct System;

  template <class Role, class Message>
  static void handle(Actor& actor, void* erased, const std::shared_ptr<PendingAnswer>& answer) {
    auto& role = static_cast<Role&>(actor);
    auto& message = *static_cast<Message*>(erased);
    const Reply<typename Message::Answer> reply(answer);
    if constexpr (std::is_same_v<Message, GetStatus>) {
      reply(role.status());
    } else if constexpr (requires { role.on(std::move(message), reply); }) {
      role.on(std::move(message), reply);
    } else {
      reply(attempt([&] { return role.on(std::move(message)); }));
    }
  }

  Address spawnErased(Spawnable role);

  std::unique_ptr<System> system_;
};

}  // namespace henge
