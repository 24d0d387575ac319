// The base of every role. A role names its protocol as `Speaks`, and has for each message M either
//
//   M::Answer on(M message);                       or
//   void on(M message, Reply<M::Answer> reply);
//
// What a handler throws fails that request alone. Handlers and callbacks all run on the actor's one thread,
// must not block, and are dropped when it stops, so they may capture `this`.
#pragma once

#include "actors/runtime/reply.hpp"
#include "base/clock.hpp"
#include "base/executor.hpp"
#include "messages/all_protocols.hpp"

namespace henge {

/// A timer or watch that can be cancelled.
using Ticket = Id<struct TicketTag, std::uint64_t>;

/// What the runtime does for one actor.
class ActorHost {
 public:
  virtual ~ActorHost() = default;

  [[nodiscard]] virtual Address address() const = 0;
  [[nodiscard]] virtual SteadyTime now() const = 0;
  [[nodiscard]] virtual bool canReach(const Address& other) const = 0;
  virtual void request(const Address& to, std::string_view role, std::size_t messageNumber, Erased message,
                       Millis timeout, ErasedCallback then) = 0;
  virtual void offload(Executor& executor, std::function<Erased()> work, ErasedCallback then) = 0;
  virtual Ticket after(Millis delay, std::function<void()> action) = 0;
  virtual Ticket watch(const Address& other, std::function<void()> whenDown) = 0;
  virtual void cancel(Ticket ticket) = 0;
  virtual void stop() = 0;
};

template <class T>
using Callback = std::function<void(Result<T>)>;

/// Whether sending the same again may help.
inline bool isTransient(const Error& error) {
  return error.kind() == ErrorKind::Timeout || error.kind() == ErrorKind::Unavailable;
}

class Actor {
 public:
  /// The pause before something that failed is tried again.
  static constexpr Millis kRetryPause = 500ms;

  Actor() = default;
  Actor(const Actor&) = delete;
  Actor& operator=(const Actor&) = delete;
  virtual ~Actor() = default;

  /// Runs before any message. The constructor cannot use the members below.
  virtual void start() {}
  [[nodiscard]] virtual Status status() const = 0;
  /// Tells it from others of its kind. Asked once, before start().
  [[nodiscard]] virtual std::string label() const { return {}; }

  /// `then` is called exactly once, and never at once. It gets Unavailable if the other actor is or goes
  /// down, and Timeout if it stays silent.
  template <class P, class Message>
    requires Takes<P, Message>
  void request(const Ref<P>& to, Message message, Callback<typename Message::Answer> then,
               Millis timeout = kRequestTimeout) {
    host_->request(to.address, P::kRole, kMessageNumber<Message>,
                   std::make_shared<Message>(std::move(message)), timeout, typed(std::move(then)));
  }

  /// As request(), for a message whose type is known only at run time. The actor must take it.
  void requestErased(const Address& to, std::size_t messageNumber, Erased message, ErasedCallback then,
                     Millis timeout) {
    host_->request(to, Protocol<>::kRole, messageNumber, std::move(message), timeout, std::move(then));
  }

  /// For a message that does no harm if it arrives twice: sends it again after each transient failure.
  template <class P, class Message>
  void insist(const Ref<P>& to, const Message& message, Callback<typename Message::Answer> then,
              Millis patience = Millis::max() / 2) {
    const auto deadline = now() + patience;
    const auto answered = [=, this, then = std::move(then)](Result<typename Message::Answer> answer) {
      if (answer.ok() || !isTransient(answer.error()) || now() >= deadline) {
        then(std::move(answer));
      } else {
        after(kRetryPause, [=, this] { insist(to, message, then, deadline - now()); });
      }
    };
    // One silence must leave time for further tries.
    request(to, message, answered, std::clamp<Millis>(patience / 4, 1s, kRequestTimeout));
  }

  /// For a message whose loss something else makes good.
  template <class P, class Message>
  void notify(const Ref<P>& to, Message message) {
    request(to, std::move(message), [](const auto&) {});
  }

  /// Runs `work` on the executor. It may outlive the actor, so it must not capture `this`.
  template <class Work>
  void offload(Executor& executor, Work work, Callback<ValueOf<Work>> then) {
    host_->offload(
        executor,
        [work = std::move(work)]() mutable {
          return std::make_shared<ValueOf<Work>>(std::move(attempt(std::ref(work)).value()));
        },
        typed(std::move(then)));
  }

  Ticket after(Millis delay, std::function<void()> action) { return host_->after(delay, std::move(action)); }

  /// Down is not dead: an actor on another node may only have been cut off.
  template <class P>
  Ticket watch(const Ref<P>& other, std::function<void()> whenDown) {
    return host_->watch(other.address, std::move(whenDown));
  }

  /// Whether the actor is on this node, or on one that it has a link with now. It may still have ended.
  template <class P>
  [[nodiscard]] bool canReach(const Ref<P>& other) const {
    return host_->canReach(other.address);
  }

  void cancel(Ticket ticket) { host_->cancel(ticket); }

  /// Takes effect when the current handler or callback returns.
  void stop() { host_->stop(); }

  [[nodiscard]] SteadyTime now() const { return host_->now(); }

  /// `P` is the actor's protocol, or a part of it.
  template <class P = Protocol<>>
  [[nodiscard]] Ref<P> self() const {
    return {host_->address()};
  }

  /// For the runtime.
  void attach(ActorHost& host) { host_ = &host; }

 private:
  template <class T>
  static ErasedCallback typed(Callback<T> then) {
    return [then = std::move(then)](Result<Erased> answer) {
      then(answer.ok() ? Result<T>(std::move(*static_cast<T*>(answer.value().get()))) : answer.error());
    };
  }

  ActorHost* host_ = nullptr;
};

}  // namespace henge
