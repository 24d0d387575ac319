#include "base/executor.hpp"

#include <array>
#include <atomic>
#include <latch>

#include "tests/support/assertions.hpp"
#include "tests/support/thread_pool.hpp"

namespace henge {
namespace {

/// Never gets round to its jobs.
struct BusyExecutor final : Executor {
  void submit(std::function<void()> job) override { queued.push_back(std::move(job)); }
  [[nodiscard]] std::size_t lanes() const override { return 4; }

  std::vector<std::function<void()>> queued;
};

TEST_CASE("parallelFor visits each index once and never shares a lane") {
  const std::size_t count = GENERATE(0, 1, 3, 5000);
  test::ThreadPool pool(4);
  std::vector<int> visits(count);
  std::array<std::atomic<int>, 4> inLane{};
  std::atomic<int> clashes = 0;
  parallelFor(pool, count, [&](std::size_t index, std::size_t lane) {
    clashes += inLane.at(lane)++;
    ++visits.at(index);
    --inLane.at(lane);
  });
  CHECK(visits == std::vector<int>(count, 1));
  CHECK(clashes == 0);
}

TEST_CASE("Lanes run at the same time and all end before the loop does") {
  test::ThreadPool pool(3);
  std::latch everyLane(3);
  std::atomic<int> finished = 0;
  parallelFor(pool, 3, [&](std::size_t /*index*/, std::size_t /*lane*/) {
    everyLane.arrive_and_wait();
    ++finished;
  });
  CHECK(finished == 3);
}

TEST_CASE("A loop ends though the executor is busy and its late lanes do nothing") {
  BusyExecutor executor;
  int steps = 0;
  parallelFor(executor, 10, [&](std::size_t /*index*/, std::size_t /*lane*/) { ++steps; });
  CHECK(steps == 10);
  for (const auto& job : std::exchange(executor.queued, {})) {
    job();
  }
  CHECK(steps == 10);
  CHECK(executor.queued.empty());
}

TEST_CASE("An exception in another lane stops the loop and reaches the caller") {
  test::ThreadPool pool(2);
  const auto failInLaneOne = [](std::size_t lane) {
    if (lane == 1) {
      fail(ErrorKind::Timeout, "Too late");
    }
    return true;
  };
  CHECK_FAILS(runLanes(pool, 2, failInLaneOne), Timeout, "Too late");
}

TEST_CASE("Loops nest without waiting for free threads") {
  test::ThreadPool pool(2);
  std::atomic<int> steps = 0;
  parallelFor(pool, 20, [&](std::size_t /*index*/, std::size_t /*lane*/) {
    parallelFor(pool, 20, [&](std::size_t /*index*/, std::size_t /*lane*/) { ++steps; });
  });
  CHECK(steps == 400);
}

}  // namespace
}  // namespace henge
