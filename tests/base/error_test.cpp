#include "base/error.hpp"

#include <new>

#include "base/work_context.hpp"
#include "tests/support/assertions.hpp"

namespace henge {
namespace {

TEST_CASE("attempt turns any exception into an error of the right kind") {
  CHECK(attempt([] { return 7; }).value() == 7);
  CHECK(attempt([] {}).ok());
  CHECK_FAILS(attempt([] { fail(ErrorKind::NotFound, "No [{}]", 7); }).value(), NotFound, "No [7]");
  CHECK_FAILS(attempt([] { throw std::bad_alloc(); }).value(), ResourceLimit, "out of memory");
  CHECK_FAILS(attempt([] { throw std::logic_error("odd"); }).value(), Internal, "odd");
}

TEST_CASE("Work stops when it is cancelled or past its deadline") {
  MemoryBudget memory(0);
  InlineExecutor executor;
  const SystemClock clock;
  std::stop_source stop;
  WorkContext context{memory, executor, clock, SteadyTime::max(), stop.get_token()};
  CHECK_NOTHROW(context.throwIfStopped());
  context.deadline = SteadyTime::min();
  CHECK_FAILS(context.throwIfStopped(), Timeout, "timeout");
  stop.request_stop();
  CHECK_FAILS(context.throwIfStopped(), Cancelled, "cancelled");
}

}  // namespace
}  // namespace henge
