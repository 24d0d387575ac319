#include "storage/stream_policy.hpp"
#include "tests/support/assertions.hpp"

namespace henge::test {
namespace {

TEST_CASE("a stream persists and seals at its limits") {
  using enum StreamAction;
  const auto next = [](const OpenGeneration& open, bool flushing = false) {
    return nextAction(open, {100, 10min, 1000, 1h}, flushing);
  };
  CHECK(next({.rows = 999, .rowsInMemory = 99, .hasRead = true, .age = 59min, .sincePersist = 9min}) ==
        Continue);
  CHECK(next({.rows = 100, .rowsInMemory = 100, .hasRead = true}) == Persist);
  CHECK(next({.rows = 1, .rowsInMemory = 1, .hasRead = true, .sincePersist = 10min}) == Persist);
  CHECK(next({.rows = 1, .hasRead = true, .sincePersist = 10min}) == Continue);
  CHECK(next({.rows = 1000, .rowsInMemory = 100, .hasRead = true}) == Seal);
  CHECK(next({.rows = 1, .hasRead = true}, true) == Seal);

  // The offsets of bad messages are published too, but an idle stream writes no records.
  CHECK(next({.hasRead = true, .age = 1h}) == Seal);
  CHECK(next({.age = 1h}, true) == Continue);

  // While an earlier generation is unpublished, this one grows on disk.
  CHECK(next({.rows = 1000, .rowsInMemory = 100, .hasRead = true, .unpublished = 1}, true) == Persist);
}

}  // namespace
}  // namespace henge::test
