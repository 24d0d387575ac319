// Runs roles as typed CAF actors. All of CAF is behind this header, which keeps its syntax and its compile
// time in one folder. Thread-safe.
#pragma once

#include "actors/runtime/actor.hpp"
#include "base/core_scheduler.hpp"

namespace henge {

class SimulatedActors;
class Simulator;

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

bool isInProcess(const Address& actor);

/// Stops an actor of this process.
template <class P>
void stopActor(const Ref<P>& actor) {
  post(actor.address, &Actor::stop);
}

/// PEM files.
struct TlsFiles {
  std::string certificate;
  std::string key;
  std::string authority;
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
    /// For Mode::Simulated. May be null.
    Simulator* simulator = nullptr;
    /// For Mode::Networked.
    std::optional<TlsFiles> tls{};
    Millis nodeTimeout = 10s;
  };

  explicit Runtime(const Options& options);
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

  /// Oldest first. The parent is null for an actor that no other has started.
  std::vector<ActorInfo> listActors();

  /// Stands, within this process, for whichever actor pointAlias() named last; at first for none.
  template <class P>
  Ref<P> makeAlias() {
    return {makeErasedAlias()};
  }
  /// Requests and watches that have begun stay with the earlier actor.
  template <class P>
  void pointAlias(const Ref<P>& alias, const Ref<P>& target) {
    pointErasedAlias(alias.address, target.address);
  }

  /// For short blocking calls: files, RocksDB.
  Executor& io();
  /// For connect(), so that nodes that do not answer hold up nothing else.
  Executor& diallers();
  /// For work that may take long. It runs here, and shares its parallel loops with compute().
  Executor& drivers();
  Executor& compute();
  /// Like drivers(), but with a thread for each plan, so that a long one keeps no other from starting.
  Executor& queries();
  /// Shares compute() among the plans.
  CoreScheduler& scheduler();
  const Clock& clock();

  // These need Mode::Networked.
  /// Returns the port, which matters if it was 0. Those who dial it wait until acceptFor().
  std::uint16_t listen(const Endpoint& endpoint);
  void acceptFor(const Ref<MemberProtocol>& member);
  /// Links this node with the one there, unless it is already. Blocks for a few seconds at most. Throws
  /// InvalidInput for a refusal, Conflict if `expected` is given and another node is there, or Unavailable.
  Ref<MemberProtocol> connect(const Endpoint& endpoint, const Ref<MemberProtocol>& expected = {});

  // These need Mode::Simulated.
  void simulate(Millis duration);
  SimulatedActors& simulatedActors();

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
  static Address makeErasedAlias();
  static void pointErasedAlias(const Address& alias, const Address& target);

  std::unique_ptr<System> system_;
};

}  // namespace henge
