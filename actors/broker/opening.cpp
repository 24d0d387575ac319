#include "actors/broker/opening.hpp"

namespace henge {
namespace {

/// While a server is silent, another may come to hold its rows.
constexpr Millis kDetourPeriod = 250ms;

class Opening : public std::enable_shared_from_this<Opening> {
 public:
  Opening(DispatchPtr dispatch, std::function<Scatter()> planAgain, Callback<OpenedFragments> then)
      : dispatch_(std::move(dispatch)),
        planAgain_(std::move(planAgain)),
        then_(std::move(then)),
        patience_(dispatch_->deadline) {}

  void open(Result<Scatter> work) {
    if (!work.ok()) {
      then_(work.error());
      return;
    }
    if (const auto& gap = work.value().gap) {
      retry(*gap);
      return;
    }
    opened_ = {std::move(work.value()), {}};
    for (auto& target : std::exchange(opened_.work.targets, {})) {
      const auto gap = target.gapKind();
      opened_.fragments.emplace_back(std::make_shared<RemoteFragment>(dispatch_, std::move(target)))
          ->open([self = shared_from_this(), gap](const Result<Done>& done) { self->answered(gap, done); });
    }
    unanswered_ = opened_.fragments.size();
    unanswered_ == 0 ? then_(std::move(opened_)) : seekDetourAfter(kOpeningPatience);
  }

 private:
  void answered(GapKind gap, const Result<Done>& done) {
    if (!done.ok() || dispatch_->hasEnded) {
      abandon();
      retry({gap, done.ok() ? queryCancelled() : done.error()});
    } else if (--unanswered_ == 0) {
      dispatch_->broker.cancel(detour_);
      then_(std::move(opened_));
    }
  }

  void abandon() {
    dispatch_->broker.cancel(detour_);
    for (const auto& fragment : std::exchange(opened_.fragments, {})) {
      fragment->close();
    }
  }

  void retry(const Gap& gap) {
    if (dispatch_->hasEnded) {
      return;
    }
    auto& broker = dispatch_->broker;
    const auto pause = isTransient(gap.error) || dispatch_->isWorthRetrying(gap.error)
                           ? patience_.pauseAfter(gap.kind, dispatch_->follower.contact(), broker.now())
                           : std::nullopt;
    if (!pause) {
      then_(gap.error);
      return;
    }
    broker.after(*pause, [self = shared_from_this()] {
      if (!self->dispatch_->hasEnded) {
        self->open(attempt(std::ref(self->planAgain_)));
      }
    });
  }

  void seekDetourAfter(Millis delay) {
    detour_ = dispatch_->broker.after(delay, [self = shared_from_this()] { self->seekDetour(); });
  }

  /// Goes on waiting unless the query can do without every server that has been slow for it. Otherwise two
  /// slow servers would be given up for each other in turn.
  void seekDetour() {
    if (dispatch_->hasEnded) {
      abandon();
      return;
    }
    auto slow = passedOver_;
    for (const auto& fragment : opened_.fragments) {
      if (!fragment->isOpen()) {
        slow.insert(fragment->target().server.address);
      }
    }
    const auto isSlow = [&](const Scatter::Target& target) { return slow.contains(target.server.address); };
    auto work = attempt(std::ref(planAgain_));
    if (!work.ok() || work.value().gap || std::ranges::any_of(work.value().targets, isSlow)) {
      seekDetourAfter(kDetourPeriod);
      return;
    }
    dispatch_->shunned.insert(slow.begin(), slow.end());
    passedOver_ = std::move(slow);
    abandon();
    open(std::move(work));
  }

  DispatchPtr dispatch_;
  std::function<Scatter()> planAgain_;
  Callback<OpenedFragments> then_;
  GapPatience patience_;
  OpenedFragments opened_;
  std::size_t unanswered_ = 0;
  Ticket detour_;
  std::set<Address> passedOver_;
};

}  // namespace

void openFragments(DispatchPtr dispatch, Result<Scatter> work, std::function<Scatter()> planAgain,
                   Callback<OpenedFragments> then) {
  std::make_shared<Opening>(std::move(dispatch), std::move(planAgain), std::move(then))
      ->open(std::move(work));
}

}  // namespace henge
