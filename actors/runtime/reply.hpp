// The duty to answer one request, which may be kept for later. Use it only on the actor's own thread.
#pragma once

#include <functional>
#include <memory>

#include "base/error.hpp"

namespace henge {

/// A message or answer whose type the caller knows by other means.
using Erased = std::shared_ptr<void>;
using ErasedCallback = std::function<void(Result<Erased>)>;

/// Only the first answer counts. If there is none, the requester is told so and need not wait.
class PendingAnswer {
 public:
  explicit PendingAnswer(ErasedCallback send) : send_(std::move(send)) {}
  PendingAnswer(const PendingAnswer&) = delete;
  PendingAnswer& operator=(const PendingAnswer&) = delete;
  ~PendingAnswer() {
    if (send_) {
      give(Error(ErrorKind::Unavailable, "The request was dropped without an answer"));
    }
  }

  void give(Result<Erased> answer) {
    if (const auto send = std::exchange(send_, nullptr)) {
      send(std::move(answer));
    }
  }

 private:
  ErasedCallback send_;
};

template <class T>
class Reply {
 public:
  explicit Reply(std::shared_ptr<PendingAnswer> pending) : pending_(std::move(pending)) {}

  void operator()(Result<T> answer) const {
    pending_->give(answer.ok() ? Result<Erased>(std::make_shared<T>(std::move(answer.value())))
                               : answer.error());
  }

  /// A callback for a step on the way to this answer. It passes a value on to `next`, and a failure, or what
  /// `next` throws, to the requester.
  template <class Next>
  [[nodiscard]] auto unlessFailed(Next next) const {
    return [reply = *this, next = std::move(next)](auto result) mutable {
      try {
        next(std::move(result.value()));
      } catch (...) {
        reply(currentError());
      }
    };
  }

 private:
  std::shared_ptr<PendingAnswer> pending_;
};

}  // namespace henge
