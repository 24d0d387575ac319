#include "base/long_wait.hpp"

#include <future>

#include "actors/runtime/runtime.hpp"
#include "tests/support/assertions.hpp"

namespace henge::test {
namespace {

TEST_CASE("Threads that wait for the outside keep no job of their pool from running") {
  std::stop_source outage;
  std::promise<void> ran;
  Runtime runtime({});
  auto& pool = runtime.compute();
  for (std::size_t job = 0; job < 2 * pool.lanes(); ++job) {
    pool.submit([&] {
      const LongWait outer;
      sleepUnlessStopped(std::chrono::hours(1), outage.get_token());
    });
  }
  pool.submit([&] { ran.set_value(); });
  CHECK(ran.get_future().wait_for(60s) == std::future_status::ready);
  outage.request_stop();
}

}  // namespace
}  // namespace henge::test
