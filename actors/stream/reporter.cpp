#include "actors/stream/reporter.hpp"

namespace henge {
namespace {

constexpr Millis kShortestReportPause = 20ms;
constexpr Millis kWaitingReportPause = 200ms;
/// The coordinator calls when it has news, so this only makes good a lost call.
constexpr Millis kIdleReportPause = 10s;

Millis pauseAfter(const ReportStream& report, const StreamDirective& directive) {
  if (!directive.isInView && !report.catchingUp) {
    return kShortestReportPause;
  }
  if (report.catchingUp || directive.drain || report.firstHeldGeneration < report.open.number) {
    return kWaitingReportPause;
  }
  return std::clamp(timeUntilDue(report.open, report.limits), kShortestReportPause, kIdleReportPause);
}

}  // namespace

void Reporter::reportAnew() {
  isUnderWay_ = false;
  report();
}

void Reporter::report() {
  hasNews_ = isUnderWay_;
  if (std::exchange(isUnderWay_, true)) {
    return;
  }
  setting_.peon.cancel(timer_);
  const auto sent = compose_();
  const auto answered = [this, sent, number = ++reports_](Result<StreamDirective> directive) {
    if (number != reports_) {
      return;
    }
    if (directive.ok()) {
      obey_(sent, directive.value());
    } else if (!isTransient(directive.error())) {
      setting_.end(directive.error().what());
      return;
    }
    isUnderWay_ = false;
    if (directive.ok() && hasNews_) {
      report();
    } else {
      timer_ = setting_.peon.after(directive.ok() ? pauseAfter(sent, directive.value()) : Actor::kRetryPause,
                                   [this] { report(); });
    }
  };
  setting_.peon.request(setting_.colleagues.coordinator, sent, answered, kLongPoll);
}

}  // namespace henge
