// What is inside an Address. CAF's own handle to an actor of another node dies with the link that it came by,
// so an Address holds the actor's name, and a handle is looked up for each use.
#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include <caf/actor_control_block.hpp>
#include <caf/actor_system_config.hpp>

#include "actors/runtime/simulator.hpp"

namespace henge::wire {

struct ActorName {
  caf::node_id node{};
  caf::actor_id id = 0;

  friend bool operator<(const ActorName& left, const ActorName& right) {
    return std::tie(left.id, left.node) < std::tie(right.id, right.node);
  }
};

struct Addressee {
  ActorName name{};
  /// Null unless the actor is of this process.
  caf::strong_actor_ptr local{};
  /// Of an alias, which has no name, the address that it stands for.
  std::atomic<Address> target{};
  /// Of a local actor.
  ProcessNumber process = 0;
};

/// Follows an alias. Null for a null address, and for an alias that stands for none.
inline std::shared_ptr<const Addressee> addresseeOf(const Address& address) {
  const auto addressee = std::static_pointer_cast<const Addressee>(address);
  return addressee && addressee->name.id == 0 ? addresseeOf(addressee->target.load()) : addressee;
}

/// Has one Address for each actor, so that addresses compare as pointers. Thread-safe.
class AddressBook {
 public:
  /// `local` and `process` count only when the name is new.
  Address addressOf(const ActorName& name, caf::strong_actor_ptr local = nullptr, ProcessNumber process = 0) {
    const std::scoped_lock lock(mutex_);
    if (addresses_.size() >= sweepAt_) {
      std::erase_if(addresses_, [](const auto& entry) { return entry.second.expired(); });
      sweepAt_ = (2 * addresses_.size()) + 64;
    }
    auto& known = addresses_[name];
    auto address = known.lock();
    if (!address) {
      known = address = std::make_shared<Addressee>(name, std::move(local), Address(), process);
    }
    return address;
  }

 private:
  std::mutex mutex_;
  std::map<ActorName, std::weak_ptr<void>> addresses_;
  std::size_t sweepAt_ = 0;
};

/// The configuration is the one object of ours that CAF lets a deserialiser reach.
struct ConfigurationWithAddresses : caf::actor_system_config {
  mutable AddressBook addresses;
};

}  // namespace henge::wire
