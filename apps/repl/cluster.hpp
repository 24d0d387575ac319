// The cluster, for code that is no actor and may wait. Requests go out through the node's gateway.
#pragma once

#include <future>

#include "apps/client/server_client.hpp"
#include "apps/henge/running_node.hpp"
#include "apps/repl/value.hpp"

namespace henge::repl {

/// Cheap to copy. Every wait throws Cancelled after the cancellation.
class Cluster {
 public:
  template <class T>
  using Pending = std::future<Result<T>>;

  Cluster(const RunningNode& node, std::stop_token cancellation)
      : node_(&node), cancellation_(std::move(cancellation)) {}

  /// For what must not stop halfway.
  [[nodiscard]] Cluster steady() const { return {*node_, {}}; }
  /// Throws Timeout, with `complaint`, if the work is not done within the limit.
  void within(Millis limit, const std::function<std::string()>& complaint,
              const std::function<void(const Cluster&)>& work) const;
  void pause(Millis duration) const { routes().pause(duration); }
  void throwIfCancelled() const { routes().throwIfCancelled(); }
  /// Within the limit, as above, asks again and again until the condition holds.
  void awaitCondition(Millis limit, const std::string& complaint,
                      const std::function<bool(const Cluster&)>& holds) const;
  [[nodiscard]] const std::stop_token& cancellation() const { return cancellation_; }

  [[nodiscard]] Directory directory() const;
  [[nodiscard]] const NodeId& ownId() const { return node_->info().id; }
  /// By HTTP or --listen address, the port of either, the start of its id, or "here". Throws NotFound.
  [[nodiscard]] NodeInfo findNode(std::string_view name) const;

  /// Throws Unavailable if no node in contact runs it.
  template <class P>
  [[nodiscard]] Ref<P> find(Ref<P> NodeInfo::* role) const {
    auto actor = directory().find(role);
    if (!actor) {
      fail(ErrorKind::Unavailable, "No node in contact runs the {}", P::kRole);
    }
    return actor;
  }

  /// Returns at once, so that many can be under way.
  template <class P, class Message>
  Pending<typename Message::Answer> begin(const Ref<P>& to, Message message, Millis timeout) const {
    return onGateway<typename Message::Answer>(
        [=](Actor& gateway, auto then) { gateway.request(to, message, std::move(then), timeout); });
  }

  template <class T>
  Result<T> await(Pending<T> pending) const {
    while (pending.wait_for(kCancellationPoll) != std::future_status::ready) {
      throwIfCancelled();
    }
    return pending.get();
  }

  template <class P, class Message>
  typename Message::Answer ask(const Ref<P>& to, Message message, Millis timeout = kRequestTimeout) const {
    return std::move(await(begin(to, std::move(message), timeout)).value());
  }

  [[nodiscard]] Erased askErased(const Address& to, std::size_t messageNumber, Erased message,
                                 Millis timeout) const;

  [[nodiscard]] std::shared_ptr<client::Transport> transport() const;
  /// Of this node's gateway.
  [[nodiscard]] client::ServerClient routes() const {
    return client::ServerClient(transport(), cancellation_);
  }
  /// One try. An answer that is not JSON is given as text.
  Json call(const char* method, const std::string& path, std::string_view body = {}) const;

 private:
  static constexpr Millis kCancellationPoll = 20ms;

  template <class T, class Action>
  Pending<T> onGateway(Action action) const {
    const auto promise = std::make_shared<std::promise<Result<T>>>();
    node_->withGateway([promise, action = std::move(action)](http::Gateway& gateway) {
      action(gateway, [promise](Result<T> answer) { promise->set_value(std::move(answer)); });
    });
    return promise->get_future();
  }

  const RunningNode* node_;
  std::stop_token cancellation_;
};

/// The rest of an answer. Throws ResourceLimit if it is too large to be kept as a value.
std::string readBounded(client::ServerAnswer& answer);

}  // namespace henge::repl
