#include "actors/broker/resuming.hpp"

#include "actors/broker/opening.hpp"
#include "actors/broker/received_rows.hpp"
#include "base/log.hpp"

namespace henge {
namespace {

class ResumingSender final : public Sender, public std::enable_shared_from_this<ResumingSender> {
 public:
  ResumingSender(DispatchPtr dispatch, std::shared_ptr<RemoteFragment> first, Resumption resumption)
      : dispatch_(std::move(dispatch)),
        first_(std::move(first)),
        resumption_(resumption),
        received_(std::make_shared<ReceivedRows>(resumption)) {}

  void fetch(Callback<Chunk> then) override {
    waiting_ = std::move(then);
    pull();
  }

  void close() override {
    waiting_ = nullptr;
    closeRun();
  }

 private:
  template <class T>
  Callback<T> unlessClosed(void (ResumingSender::*next)(Result<T>)) {
    return [self = shared_from_this(), next](Result<T> result) {
      if (self->waiting_) {
        ((*self).*next)(std::move(result));
      }
    };
  }

  void pull() {
    if (!standIn_) {
      first_->fetch(unlessClosed(&ResumingSender::arrived));
      return;
    }
    // A cursor may answer at once, and a sender must not.
    dispatch_->broker.after(0ms,
                            [&cursors = dispatch_->cursors, cursor = *standIn_,
                             next = unlessClosed(&ResumingSender::arrived)] { cursors.fetch(cursor, next); });
  }

  void arrived(Result<Chunk> chunk) {
    if (!chunk.ok()) {
      resume(chunk.error());
    } else if (!standIn_ && chunk.value().last) {
      pass(std::move(chunk));
    } else if (!standIn_ && resumption_ == Resumption::ByCount) {
      pass(received_->keepNew(std::move(chunk.value())));
    } else {
      dispatch_->broker.offload(
          dispatch_->services.runtime.queries(),
          [received = received_, rows = std::move(chunk.value())]() mutable {
            return received->keepNew(std::move(rows));
          },
          unlessClosed(&ResumingSender::pass));
    }
  }

  void pass(Result<Chunk> chunk) {
    if (chunk.ok() && chunk.value().rows.empty() && !chunk.value().last) {
      pull();
    } else {
      std::exchange(waiting_, nullptr)(std::move(chunk));
    }
  }

  void resume(const Error& cause) {
    if (!dispatch_->hasAnswered || !dispatch_->takeRetry(cause, retries_)) {
      pass(cause);
      return;
    }
    log::info("An answer that has begun goes on from other replicas. {}", cause.what());
    closeRun();
    received_->rewind();
    const auto plan = [dispatch = dispatch_, lost = first_] {
      return scatterAgain(lost->target(), dispatch->follower.view(), dispatch->choiceTerms());
    };
    openFragments(
        dispatch_, attempt(std::ref(plan)), plan,
        [self = shared_from_this()](Result<OpenedFragments> opened) { self->standIn(std::move(opened)); });
  }

  void standIn(Result<OpenedFragments> opened) {
    if (opened.ok()) {
      auto& [work, fragments] = opened.value();
      std::vector<Fragment> senders;
      std::ranges::transform(fragments, std::back_inserter(senders),
                             [](const auto& fragment) { return Fragment{fragment}; });
      standIn_ = dispatch_->cursors.open(std::move(work.remainder),
                                         dispatch_->leaseWith(std::move(work.lookups)), {}, senders);
    }
    if (!waiting_) {
      closeRun();
    } else {
      opened.ok() ? pull() : pass(opened.error());
    }
  }

  void closeRun() {
    first_->close();
    if (const auto cursor = std::exchange(standIn_, std::nullopt)) {
      dispatch_->cursors.close(*cursor);
    }
  }

  DispatchPtr dispatch_;
  std::shared_ptr<RemoteFragment> first_;
  /// The broker's own cursor over the servers that have taken over.
  std::optional<CursorId> standIn_;
  Resumption resumption_;
  /// Goes from thread to thread, but is used by one at a time.
  std::shared_ptr<ReceivedRows> received_;
  Callback<Chunk> waiting_;
  int retries_ = 0;
};

}  // namespace

std::shared_ptr<Sender> withResumption(DispatchPtr dispatch, std::shared_ptr<RemoteFragment> fragment) {
  const auto& target = fragment->target();
  // Another peon has more live rows by then, and in other parts.
  const auto resumption = target.stream || !target.fragment.borrowed.empty()
                              ? Resumption::Never
                              : resumptionOf(target.fragment.plan);
  // A checksum takes a look at every value, which without another holder would be for nothing.
  if (resumption == Resumption::Never || (resumption == Resumption::ByChecksum && !target.isReplicated)) {
    return fragment;
  }
  return std::make_shared<ResumingSender>(std::move(dispatch), std::move(fragment), resumption);
}

}  // namespace henge
