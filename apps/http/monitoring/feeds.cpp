#include "apps/http/monitoring/feeds.hpp"

#include "apps/http/monitoring/feed_target.hpp"
#include "apps/http/monitoring/metrics/scrape.hpp"
#include "apps/http/monitoring/monitor.hpp"
#include "base/log.hpp"
#include "base/text.hpp"

namespace henge::http {
namespace {

constexpr std::size_t kParcelBytes = kMiB;
constexpr std::size_t kMaxBacklogBytes = 16 * kMiB;
constexpr Millis kFeedRetryPause = 5s;

}  // namespace

class Feeds::Run : public std::enable_shared_from_this<Run> {
 public:
  Run(Gateway& gateway, std::string name) : gateway_(gateway), name_(std::move(name)) {}

  [[nodiscard]] RecordFeed::Records records() const { return target_.feed.records; }

  void aimAt(FeedTarget target) {
    const auto earlierPeriod = target_.feed.period;
    target_ = std::move(target);
    if (target_.feed.period != earlierPeriod) {
      gateway_.cancel(timer_);
      schedule();
    }
  }

  void add(const std::vector<std::string>& records) {
    for (const auto& record : records) {
      open_.body.append(record).append("\n");
      ++open_.records;
      if (open_.body.size() >= kParcelBytes) {
        seal();
      }
    }
  }

  void report(Metrics& metrics) const {
    using enum Metric::Type;
    const Metrics::Labels labels{{"feed", name_}};
    metrics.add({"henge_feed_sent_records_total", Counter, "Records that a feed has pushed."}, labels, sent_);
    metrics.add({"henge_feed_dropped_records_total", Counter, "Records that it gave up."}, labels, dropped_);
    metrics.add({"henge_feed_backlog_bytes", Gauge, "What it has yet to push."}, labels,
                backlogBytes_ + open_.body.size());
  }

 private:
  /// Does nothing once the feed has been deleted.
  template <class Method>
  auto later(Method method) {
    return [run = weak_from_this(), method](const auto&... arguments) {
      if (const auto alive = run.lock()) {
        ((*alive).*method)(arguments...);
      }
    };
  }

  void schedule() { timer_ = gateway_.after(target_.feed.period, later(&Run::tick)); }

  void tick() {
    schedule();
    if (dropped_ > droppedLogged_) {
      log::warning("Feed [{}] has dropped {}", name_, counted(dropped_ - droppedLogged_, "record"));
      droppedLogged_ = dropped_;
    }
    records() == RecordFeed::Records::Metrics ? scrape(gateway_, later(&Run::addMetrics)) : seal();
  }

  void addMetrics(const Metrics& metrics) {
    const auto head = gateway_.monitor().head();
    add(metrics.events(head.time, head.node));
    seal();
  }

  void seal() {
    if (open_.records == 0) {
      return;
    }
    auto& random = gateway_.services().random;
    open_.idempotencyKey = fmt::format("{:016x}{:016x}", random.next(), random.next());
    backlogBytes_ += open_.body.size();
    backlog_.push_back(std::make_shared<const Parcel>(std::exchange(open_, {})));
    // The first may be on its way, or stored already.
    while (backlogBytes_ > kMaxBacklogBytes && backlog_.size() > 1) {
      dropped_ += remove(1);
    }
    if (!isBusy_) {
      send();
    }
  }

  /// Gives the number of its records.
  std::uint64_t remove(std::ptrdiff_t place) {
    const auto parcel = backlog_[place];
    backlog_.erase(backlog_.begin() + place);
    backlogBytes_ -= parcel->body.size();
    return parcel->records;
  }

  void send() {
    isBusy_ = !backlog_.empty();
    if (isBusy_) {
      target_.push(gateway_, backlog_.front(), scope_.token(), later(&Run::hear));
    }
  }

  void hear(const Result<Done>& pushed) {
    if (std::exchange(isFailing_, !pushed.ok()) == pushed.ok()) {
      pushed.ok() ? log::info("Feed [{}] pushes again", name_)
                  : log::warning("Feed [{}] cannot push: {}", name_, pushed.error().what());
    }
    if (pushed.ok() || pushed.error().kind() == ErrorKind::InvalidInput) {
      (pushed.ok() ? sent_ : dropped_) += remove(0);
      send();
    } else {
      gateway_.after(std::min(target_.feed.period, kFeedRetryPause), later(&Run::send));
    }
  }

  Gateway& gateway_;
  const std::string name_;
  FeedTarget target_{};
  WorkScope scope_;
  Ticket timer_{};
  Parcel open_;
  std::deque<std::shared_ptr<const Parcel>> backlog_;
  std::size_t backlogBytes_ = 0;
  /// The first parcel is on its way, or waits for another try.
  bool isBusy_ = false;
  bool isFailing_ = false;
  std::uint64_t sent_ = 0;
  std::uint64_t dropped_ = 0;
  std::uint64_t droppedLogged_ = 0;
};

void Feeds::follow(const Policy& policy) {
  std::erase_if(runs_, [&](const auto& entry) {
    const auto feed = policy.feeds.find(entry.first);
    return feed == policy.feeds.end() || feed->second.records != entry.second->records();
  });
  for (const auto& [name, feed] : policy.feeds) {
    auto& run = runs_[name];
    run = run ? run : std::make_shared<Run>(gateway_, name);
    run->aimAt({feed, feed.cluster.empty() ? std::nullopt : std::optional(policy.clusters.at(feed.cluster))});
  }
}

bool Feeds::wantAudit() const {
  return std::ranges::any_of(
      runs_, [](const auto& entry) { return entry.second->records() == RecordFeed::Records::Audit; });
}

void Feeds::addAudit(const std::vector<std::string>& records) {
  for (const auto& [name, run] : runs_) {
    if (run->records() == RecordFeed::Records::Audit) {
      run->add(records);
    }
  }
}

void Feeds::report(Metrics& metrics) const {
  for (const auto& [name, run] : runs_) {
    run->report(metrics);
  }
}

}  // namespace henge::http
