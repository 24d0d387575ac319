// The seam between a simulated runtime and the test that drives it. One runtime holds the actors of many
// simulated processes, and the test stands for their threads and the network between them.
#pragma once

#include "base/executor.hpp"
#include "messages/membership.hpp"

namespace henge {

/// Zero outside simulations.
using ProcessNumber = std::uint32_t;

/// A request, an answer, or the news that an actor has ended.
struct Transit {
  ProcessNumber from = 0;
  ProcessNumber to = 0;
  /// The request's type name. Empty for the end of an actor, which only a broken link may lose.
  std::string_view message{};
  /// Null unless this is an answer without an error.
  const void* answer = nullptr;
  std::function<void()> arrive{};
};

/// As it stands, one process in which nothing goes wrong. It also runs the jobs of the runtime's pools.
class Simulator : public Executor {
 public:
  /// An actor belongs to the process that spawns it.
  [[nodiscard]] virtual ProcessNumber runningProcess() const { return 0; }
  /// As far as the first knows.
  [[nodiscard]] virtual bool hasLink(ProcessNumber /*from*/, ProcessNumber /*to*/) const { return true; }
  virtual void send(const Transit& transit) { transit.arrive(); }

  /// As Runtime::connect().
  virtual Ref<MemberProtocol> connect(const Endpoint& endpoint, const Ref<MemberProtocol>& /*expected*/) {
    fail(ErrorKind::Unavailable, "Nothing listens at {}", endpoint.text());
  }

  /// A callback has thrown, which only a bug causes.
  virtual void noteBug(const Error& /*error*/) {}

  void submit(std::function<void()> job) override { job(); }
  [[nodiscard]] std::size_t lanes() const override { return 1; }
};

/// Lets one actor handle one message.
struct Turn {
  ProcessNumber process = 0;
  std::function<void()> take;
};

/// For a simulator that decides what runs next, in place of Runtime::simulate().
class SimulatedActors {
 public:
  virtual ~SimulatedActors() = default;

  /// One for each actor that has got work since the last call. Each must be taken, once.
  virtual std::vector<Turn> collectTurns() = 0;
  /// Stops early where a timer fires.
  virtual void advanceClock(Millis atMost) = 0;
  /// The actors of one process hear that those of the other are down.
  virtual void noteLinkBroken(ProcessNumber own, ProcessNumber other) = 0;
  /// False if the process has no actor left.
  virtual bool stopActorsOf(ProcessNumber process) = 0;
};

}  // namespace henge
