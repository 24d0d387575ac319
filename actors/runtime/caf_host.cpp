#include "actors/runtime/caf_host.hpp"

#include <caf/actor_clock.hpp>
#include <caf/actor_registry.hpp>
#include <caf/system_messages.hpp>

#include "actors/runtime/actor_pool.hpp"
#include "actors/runtime/carrier.hpp"
#include "base/log.hpp"

namespace henge {
namespace {

caf::mailbox_element_ptr callElement(std::function<void(Actor&)> action) {
  return caf::make_mailbox_element(nullptr, caf::make_message_id(), {}, wire::Call{std::move(action)});
}

}  // namespace

void post(const Address& actor, std::function<void(Actor&)> action) {
  if (const auto addressee = wire::addresseeOf(actor); addressee && addressee->local) {
    addressee->local->enqueue(callElement(std::move(action)), nullptr);
  }
}

CafHost::CafHost(caf::scheduled_actor& actor, const HostEnvironment& environment, Spawnable role)
    : actor_(actor),
      environment_(environment),
      process_(environment.simulator != nullptr ? environment.simulator->runningProcess() : 0),
      address_(environment.addresses.addressOf({actor.node(), actor.id()}, actor.ctrl(), process_)),
      role_(std::move(role)) {
  if (environment.links != nullptr) {
    // That is where CAF looks for the receiver of a message from another node.
    actor.home_system().registry().put(actor.id(), caf::strong_actor_ptr(actor.ctrl()));
  }
  if (environment.hosts != nullptr) {
    environment.hosts->emplace(actor.id(), this);
  }
}

CafHost::~CafHost() {
  stopped_ = true;
  role_.actor.reset();
  waits_.clear();
  if (environment_.hosts != nullptr) {
    environment_.hosts->erase(actor_.id());
  }
}

void CafHost::start() {
  actor_.set_down_handler([this](const caf::down_msg& down) { noteDown(down.source.get()); });
  // By default a stray error or message ends the actor that gets it.
  actor_.set_error_handler([](const caf::error&) {});
  role_.actor->attach(*this);
  guard([&] { role_.actor->start(); });
}

void CafHost::run(const wire::Call& call) {
  guard([&] { call.action(*role_.actor); });
}

void CafHost::dispatch(caf::actor_id asker, std::size_t messageNumber, Result<Erased> message,
                       ErasedCallback sendAnswer) {
  const auto answer = std::make_shared<PendingAnswer>(
      environment_.simulator != nullptr ? throughSimulator(asker, messageNumber, std::move(sendAnswer))
                                        : std::move(sendAnswer));
  try {
    role_.handlers[messageNumber](*role_.actor, message.value().get(), answer);
  } catch (...) {
    answer->give(currentError());
  }
}

ErasedCallback CafHost::throughSimulator(caf::actor_id asker, std::size_t messageNumber,
                                         ErasedCallback sendAnswer) const {
  const auto host = environment_.hosts->find(asker);
  const Transit route{process_, host == environment_.hosts->end() ? process_ : host->second->process_,
                      environment_.messageTypes[messageNumber].name};
  return [route, simulator = environment_.simulator, send = std::move(sendAnswer)](Result<Erased> answer) {
    auto transit = route;
    transit.answer = answer.ok() ? answer.value().get() : nullptr;
    transit.arrive = [send, answer = std::move(answer)] { send(answer); };
    simulator->send(transit);
  };
}

bool CafHost::canReach(const Address& other) const {
  const auto addressee = wire::addresseeOf(other);
  if (addressee && addressee->local) {
    return environment_.simulator == nullptr || environment_.simulator->hasLink(process_, addressee->process);
  }
  return addressee && environment_.links != nullptr && environment_.links->reaches(addressee->name.node);
}

CafHost::Peer CafHost::peerAt(const Address& other) const {
  const auto addressee = wire::addresseeOf(other);
  if (addressee && !addressee->local && environment_.links != nullptr) {
    return {environment_.links->handleOf(addressee->name)};
  }
  return addressee && canReach(other) ? Peer{addressee->local, addressee->process} : Peer();
}

void CafHost::request(const Address& to, std::string_view role, std::size_t messageNumber, Erased message,
                      Millis timeout, ErasedCallback then) {
  const auto& type = environment_.messageTypes[messageNumber];
  const auto peer = peerAt(to);
  const auto ticket = begin({std::move(then), now() + timeout, peer, type.name, role});
  if (!wire::addresseeOf(to)) {
    post(address(), [this, ticket, role](Actor&) {
      end(ticket, Error(ErrorKind::Unavailable, fmt::format("No node in contact has the {}", role)));
    });
  } else if (!peer.handle) {
    post(address(), [this, ticket](Actor&) { endUnreachable(ticket); });
  } else {
    const auto id = actor_.new_request_id(caf::message_priority::normal);
    // CAF keeps an actor that has quit for as long as it expects an answer, which may never come.
    if (!stopped_) {
      waits_.at(ticket).answerId = id.response_id();
      actor_.add_multiplexed_response_handler(
          id.response_id(),
          type.expectAnswer([this, ticket](Result<Erased> answer) { end(ticket, std::move(answer)); },
                            [this, ticket] { endUnreachable(ticket); }));
    }
    auto enqueue = [to = peer.handle, from = caf::strong_actor_ptr(actor_.ctrl()), id,
                    wrapped = type.wrap(std::move(message))]() mutable {
      to->enqueue(std::move(from), id, std::move(wrapped), nullptr);
    };
    environment_.simulator != nullptr
        ? environment_.simulator->send({process_, peer.process, type.name, nullptr, std::move(enqueue)})
        : enqueue();
  }
}

void CafHost::offload(Executor& executor, std::function<Erased()> work, ErasedCallback then) {
  auto job = [this, self = address(), ticket = begin({std::move(then)}), work = std::move(work)]() mutable {
    // What the work holds is freed before the actor hears that it is done.
    auto result = attempt([&work] { return std::exchange(work, {})(); });
    Carrier::collect(
        [&] { post(self, [this, ticket, result = std::move(result)](Actor&) { end(ticket, result); }); });
  };
  auto* pool = dynamic_cast<ActorPool*>(&executor);
  pool != nullptr ? Carrier::offload(*pool, std::move(job)) : executor.submit(std::move(job));
}

Ticket CafHost::after(Millis delay, std::function<void()> action) {
  return begin({[action = std::move(action)](const auto&) { action(); }, now() + delay});
}

Ticket CafHost::watch(const Address& other, std::function<void()> whenDown) {
  const auto peer = peerAt(other);
  const auto ticket =
      begin({.then = [whenDown = std::move(whenDown)](const auto&) { whenDown(); }, .peer = peer});
  if (other && !peer.handle) {
    post(address(), [this, ticket](Actor&) { endUnreachable(ticket); });
  }
  return ticket;
}

void CafHost::cancel(Ticket ticket) {
  if (const auto wait = waits_.extract(ticket); wait && wait.mapped().deadline) {
    deadlines_.erase({*wait.mapped().deadline, ticket});
  }
}

void CafHost::stop() {
  stopped_ = true;
  actor_.quit();
}

Ticket CafHost::begin(Wait wait) {
  const Ticket ticket{++lastTicket_.value};
  if (wait.peer.handle && monitored_.emplace(wait.peer.handle.get(), wait.peer).second) {
    actor_.monitor(wait.peer.handle);
  }
  if (wait.deadline) {
    deadlines_.emplace(*wait.deadline, ticket);
    armTimer();
  }
  waits_.emplace(ticket, std::move(wait));
  return ticket;
}

void CafHost::end(Ticket ticket, Result<Erased> result) {
  const auto wait = waits_.find(ticket);
  if (wait != waits_.end()) {
    const auto then = std::move(wait->second.then);
    cancel(ticket);
    guard([&] { then(std::move(result)); });
  }
}

void CafHost::giveUp(Ticket ticket, const Error& reason) {
  // CAF keeps the handler of an answer until one comes, and searches all that it keeps.
  if (const auto id = waits_.at(ticket).answerId; id.is_response()) {
    actor_.ctrl()->enqueue(nullptr, id, caf::make_message(caf::make_error(caf::sec::request_timeout)),
                           nullptr);
  }
  end(ticket, reason);
}

/// A CAF timer cannot be cancelled and keeps its actor in memory, so there are few, and none is long.
void CafHost::armTimer() {
  if (stopped_ || deadlines_.empty()) {
    return;
  }
  const auto due = std::min(deadlines_.begin()->first, now() + 1min);
  if (armed_.empty() || due < *armed_.begin()) {
    armed_.insert(due);
    auto& clock = actor_.clock();
    clock.schedule_message(clock.now() + (due - now()), actor_.ctrl(), callElement([this, due](Actor&) {
                             armed_.erase(due);
                             endOverdueWaits();
                           }));
  }
}

void CafHost::endOverdueWaits() {
  const auto time = now();
  while (!deadlines_.empty() && deadlines_.begin()->first <= time) {
    const auto ticket = deadlines_.begin()->second;
    const auto& wait = waits_.at(ticket);
    giveUp(ticket,
           Error(ErrorKind::Timeout, fmt::format("The {} did not answer {} in time", wait.role, wait.what)));
  }
  armTimer();
}

void CafHost::noteDown(const void* peer) {
  if (environment_.simulator == nullptr) {
    endWaitsOn(peer);
  } else if (const auto known = monitored_.find(peer); known != monitored_.end()) {
    // It must not overtake the peer's last answers.
    const auto arrive = [this, self = address_, handle = known->second.handle] {
      post(self, [this, handle](Actor&) { endWaitsOn(handle.get()); });
    };
    environment_.simulator->send({.from = known->second.process, .to = process_, .arrive = arrive});
  }
}

void CafHost::noteLinkBroken(ProcessNumber other) {
  std::erase_if(monitored_, [&](const auto& peer) { return peer.second.process == other; });
  for (const auto& [ticket, wait] : waits_) {
    if (wait.peer.handle && wait.peer.process == other) {
      post(address_, [this, ticket](Actor&) { endUnreachable(ticket); });
    }
  }
}

void CafHost::endWaitsOn(const void* peer) {
  std::vector<Ticket> ended;
  for (const auto& [ticket, wait] : waits_) {
    if (wait.peer.handle.get() == peer) {
      ended.push_back(ticket);
    }
  }
  monitored_.erase(peer);
  for (const auto ticket : ended) {
    endUnreachable(ticket);
  }
}

void CafHost::endUnreachable(Ticket ticket) {
  if (const auto wait = waits_.find(ticket); wait != waits_.end()) {
    giveUp(ticket, Error(ErrorKind::Unavailable,
                         fmt::format("The {} is down, or out of contact", wait->second.role)));
  }
}

void CafHost::guard(const std::function<void()>& action) const {
  try {
    if (!stopped_) {
      action();
    }
  } catch (...) {
    log::error("An actor failed in a callback: {}", currentError().what());
    if (environment_.simulator != nullptr) {
      environment_.simulator->noteBug(currentError());
    }
  }
}

}  // namespace henge
