#include "actors/broker/opening.hpp"

#include "actors/broker/view_follower.hpp"

namespace henge {
namespace {

class Opening : public std::enable_shared_from_this<Opening> {
 public:
  Opening(Actor& broker, OpeningTerms terms, Callback<OpenedFragments> then)
      : broker_(broker), terms_(std::move(terms)), then_(std::move(then)) {}

  void open(Result<Scatter> work) {
    failure_ = work.ok() ? std::nullopt : std::optional(work.error());
    opened_ = {work.ok() ? std::move(work.value()) : Scatter(), {}};
    auto& targets = opened_.work.targets;
    opened_.fragments.resize(targets.size());
    unanswered_ = targets.size();
    for (std::size_t at = 0; at < targets.size(); ++at) {
      auto& lease = targets[at].fragment.lease;
      lease = {broker_.self(), timeLeft(), terms_.options, std::move(lease.lookups)};
      broker_.request(
          targets[at].server, std::move(targets[at].fragment),
          [self = shared_from_this(), at](Result<RemoteCursor> cursor) {
            self->answered(at, std::move(cursor));
          },
          std::min<Millis>(timeLeft(), kRequestTimeout));
    }
    if (targets.empty()) {
      finish();
    }
  }

 private:
  [[nodiscard]] Millis timeLeft() const { return terms_.deadline - broker_.now(); }

  void answered(std::size_t at, Result<RemoteCursor> cursor) {
    const auto& target = opened_.work.targets[at];
    if (cursor.ok()) {
      opened_.fragments[at] = {cursor.value(), target.holds, target.exchange};
    } else {
      failure_ = Error(cursor.error().kind(),
                       fmt::format("Cannot read {}: {}", target.holds, cursor.error().what()));
    }
    if (--unanswered_ == 0) {
      finish();
    }
  }

  void finish() {
    const bool cancelled = terms_.cancellation.stop_requested();
    if (!failure_ && !cancelled) {
      then_(std::move(opened_));
      return;
    }
    for (const auto& fragment : opened_.fragments) {
      broker_.notify(fragment.cursor.host, CloseCursor{fragment.cursor.id});
    }
    if (cancelled) {
      return;
    }
    firstFailed_ = firstFailed_.value_or(broker_.now());
    if (isTransient(*failure_) && broker_.now() - *firstFailed_ < kGapPatience && timeLeft() > kReplanPause) {
      broker_.after(kReplanPause,
                    [self = shared_from_this()] { self->open(attempt(std::ref(self->terms_.planAgain))); });
    } else {
      then_(*failure_);
    }
  }

  Actor& broker_;
  OpeningTerms terms_;
  Callback<OpenedFragments> then_;
  /// Not from the start, since it may take longer than kGapPatience to learn that a server is frozen.
  std::optional<SteadyTime> firstFailed_;
  OpenedFragments opened_;
  std::size_t unanswered_ = 0;
  std::optional<Error> failure_;
};

}  // namespace

void openFragments(Actor& broker, Result<Scatter> work, OpeningTerms terms, Callback<OpenedFragments> then) {
  std::make_shared<Opening>(broker, std::move(terms), std::move(then))->open(std::move(work));
}

}  // namespace henge
