// One role inside one CAF actor. Every request of the system passes through here, and gets what CAF 0.17
// lacks: failure as soon as its peer is down, a deadline that is forgotten once met, and an error's text.
#pragma once

#include <map>
#include <set>

#include <caf/scheduled_actor.hpp>

#include "actors/runtime/caf_wire.hpp"
#include "actors/runtime/links.hpp"

namespace henge {

/// What the runtime knows of one type of message.
struct MessageType {
  std::string name;
  caf::message (*wrap)(Erased message);
  caf::behavior (*expectAnswer)(ErasedCallback then, std::function<void()> whenDown);
};

class CafHost;
using HostsById = std::map<caf::actor_id, CafHost*>;

struct HostEnvironment {
  const Clock& clock;
  std::vector<MessageType> messageTypes;
  wire::AddressBook& addresses;
  /// Null unless the node is networked.
  const Links* links = nullptr;
  /// Both are null unless it is simulated.
  Simulator* simulator = nullptr;
  HostsById* hosts = nullptr;
};

class CafHost final : public ActorHost {
 public:
  CafHost(caf::scheduled_actor& actor, const HostEnvironment& environment, Spawnable role);
  CafHost(const CafHost&) = delete;
  CafHost& operator=(const CafHost&) = delete;
  ~CafHost() override;

  void start();
  void run(const wire::Call& call);
  void dispatch(caf::actor_id asker, std::size_t messageNumber, Result<Erased> message,
                ErasedCallback sendAnswer);

  [[nodiscard]] Address address() const override { return address_; }
  [[nodiscard]] bool canReach(const Address& other) const override;
  [[nodiscard]] SteadyTime now() const override { return environment_.clock.steady(); }
  void request(const Address& to, std::string_view role, std::size_t messageNumber, Erased message,
               Millis timeout, ErasedCallback then) override;
  void offload(Executor& executor, std::function<Erased()> work, ErasedCallback then) override;
  Ticket after(Millis delay, std::function<void()> action) override;
  Ticket watch(const Address& other, std::function<void()> whenDown) override;
  void cancel(Ticket ticket) override;
  void stop() override;

  // For simulations.
  [[nodiscard]] ProcessNumber process() const { return process_; }
  void noteLinkBroken(ProcessNumber other);

 private:
  struct Peer {
    /// Null if the actor is out of reach.
    caf::strong_actor_ptr handle{};
    ProcessNumber process = 0;
  };

  /// Something that the role waits for. It ends with a result, at its deadline, or when its peer goes down.
  struct Wait {
    ErasedCallback then;
    std::optional<SteadyTime> deadline{};
    Peer peer{};
    std::string_view what{};
    std::string_view role{};
    /// Of the answer, if a request was sent.
    caf::message_id answerId{};
  };

  [[nodiscard]] Peer peerAt(const Address& other) const;
  [[nodiscard]] ErasedCallback throughSimulator(caf::actor_id asker, std::size_t messageNumber,
                                                ErasedCallback sendAnswer) const;
  void noteDown(const void* peer);
  Ticket begin(Wait wait);
  void end(Ticket ticket, Result<Erased> result);
  void giveUp(Ticket ticket, const Error& reason);
  void armTimer();
  void endOverdueWaits();
  void endWaitsOn(const void* peer);
  void endUnreachable(Ticket ticket);
  void guard(const std::function<void()>& action) const;

  caf::scheduled_actor& actor_;
  const HostEnvironment& environment_;
  ProcessNumber process_;
  Address address_;
  Spawnable role_;
  bool stopped_ = false;
  Ticket lastTicket_;
  std::map<Ticket, Wait> waits_;
  std::set<std::pair<SteadyTime, Ticket>> deadlines_;
  std::set<SteadyTime> armed_;
  std::map<const void*, Peer> monitored_;
};

}  // namespace henge
