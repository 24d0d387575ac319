#include "base/core_scheduler.hpp"

#include "tests/support/assertions.hpp"
#include "tests/support/thread_pool.hpp"

namespace henge {
namespace {

using Claim = CoreScheduler::Claim;
using Driving = CoreScheduler::Driving;

/// One core, whose jobs run and whose time passes only when the test says so.
class OneCore final : public Executor, public Clock {
 public:
  explicit OneCore(Millis longestPause = 24h) : scheduler_(*this, *this, longestPause) {}

  void submit(std::function<void()> job) override { jobs_.push_back(std::move(job)); }
  [[nodiscard]] std::size_t lanes() const override { return 1; }
  [[nodiscard]] Timestamp now() const override { return {}; }
  [[nodiscard]] SteadyTime steady() const override { return time_; }

  std::shared_ptr<Claim> claim(std::int64_t priority, std::stop_token cancellation = {}) {
    return std::make_shared<Claim>(scheduler_, priority, std::move(cancellation));
  }

  void start(char name, std::int64_t priority, int morsels) {
    const auto started = claim(priority);
    const Driving driving(started);
    submitMorsel(*started, name, morsels);
  }

  /// The names of the morsels that ran.
  std::string run(std::size_t morsels = SIZE_MAX) {
    for (; morsels > 0 && !jobs_.empty(); --morsels, jobs_.pop_front()) {
      jobs_.front()();
    }
    return std::exchange(order_, {});
  }

  [[nodiscard]] std::size_t waitingJobs() const { return jobs_.size(); }

  void awaitPause() const {
    while (scheduler_.pausedClaims() == 0) {
      std::this_thread::yield();
    }
  }

 private:
  void submitMorsel(Claim& claim, char name, int left) {
    claim.submit([this, &claim, name, left] {
      order_ += name;
      time_ += CoreScheduler::kSlice;
      if (left > 1) {
        submitMorsel(claim, name, left - 1);
      }
    });
  }

  CoreScheduler scheduler_;
  std::deque<std::function<void()>> jobs_;
  SteadyTime time_;
  std::string order_;
};

TEST_CASE("A light query runs whole before a heavy one goes on") {
  OneCore core;
  core.start('H', 0, 8);
  CHECK(core.run(4) == "HHHH");
  core.start('l', 0, 3);
  // The heavy one had been dealt one more morsel already.
  CHECK(core.run() == "HlllHHH");
}

TEST_CASE("Equal queries take turns") {
  OneCore core;
  {
    const auto first = core.claim(1);
    const Driving holdsTheCore(first);
    core.start('a', 0, 4);
    core.start('b', 0, 4);
  }
  CHECK(core.run() == "abbaabba");
}

TEST_CASE("A higher priority goes first, however much it has had") {
  OneCore core;
  {
    const auto first = core.claim(9);
    const Driving holdsTheCore(first);
    core.start('l', -1, 2);
    core.start('m', 0, 3);
    core.start('h', 1, 4);
  }
  CHECK(core.run() == "hhhhmmmll");
}

TEST_CASE("Among equals, every driver has a core before any is lent") {
  struct TwoCores final : Executor {
    void submit(std::function<void()> job) override { jobs.push_back(std::move(job)); }
    [[nodiscard]] std::size_t lanes() const override { return 2; }

    std::vector<std::function<void()>> jobs;
  } pool;
  const OneCore stoppedClock;
  CoreScheduler scheduler(pool, stoppedClock);
  const auto first = std::make_shared<Claim>(scheduler, 0, std::stop_token());
  const auto second = std::make_shared<Claim>(scheduler, 0, std::stop_token());
  const Driving firstWork(first);
  std::optional<Driving> secondWork(second);
  first->submit([] {});
  CHECK(pool.jobs.empty());
  secondWork.reset();
  CHECK(pool.jobs.size() == 1);
}

TEST_CASE("No core is lent to a loop that has ended") {
  OneCore core;
  {
    const auto claim = core.claim(0);
    const Driving driving(claim);
    runLanes(*claim, 2, [](std::size_t /*lane*/) { return false; });
  }
  CHECK(core.waitingJobs() == 0);
}

TEST_CASE("A driver pauses while a better claim has the core") {
  OneCore core;
  const auto urgent = core.claim(1);
  std::optional<Driving> urgentWork(urgent);
  std::stop_source stopping;
  std::atomic<bool> wentOn = false;
  std::jthread other([&] {
    const auto claim = core.claim(0, stopping.get_token());
    const Driving driving(claim);
    claim->giveWay();
    wentOn = true;
  });
  core.awaitPause();
  urgent->giveWay();
  CHECK_FALSE(wentOn);
  const bool isCancelled = GENERATE(false, true);
  if (isCancelled) {
    stopping.request_stop();
  } else {
    urgentWork.reset();
  }
  other.join();
  CHECK(wentOn);
}

TEST_CASE("Claims that come, pause and are cancelled on many threads each run all of their morsels") {
  const SystemClock clock;
  std::optional<test::ThreadPool> helpers(std::in_place, 2);
  CoreScheduler scheduler(*helpers, clock, 1ms);
  test::ThreadPool drivers(4);
  std::vector<std::vector<int>> runs(40, std::vector<int>(50));
  parallelFor(drivers, runs.size(), [&](std::size_t query, std::size_t /*lane*/) {
    std::stop_source stopping;
    const auto claim = std::make_shared<Claim>(scheduler, query % 3, stopping.get_token());
    const Driving driving(claim);
    parallelFor(*claim, runs[query].size(), [&](std::size_t morsel, std::size_t /*lane*/) {
      if (morsel == query) {
        stopping.request_stop();
      }
      claim->giveWay();
      std::this_thread::yield();
      ++runs[query][morsel];
    });
  });
  // A helper that has done its job still tells the scheduler.
  helpers.reset();
  CHECK(runs == std::vector(40, std::vector(50, 1)));
  CHECK(scheduler.pausedClaims() == 0);
}

TEST_CASE("No pause lasts for ever") {
  OneCore core(1ms);
  const auto urgent = core.claim(1);
  const auto other = core.claim(0);
  const Driving urgentWork(urgent);
  const Driving otherWork(other);
  CHECK_NOTHROW(other->giveWay());
}

}  // namespace
}  // namespace henge
