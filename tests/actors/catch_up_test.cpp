#include "actors/stream/catch_up.hpp"

#include "tests/support/assertions.hpp"

namespace henge::test {
namespace {

Offsets twoPartitionsAt(std::int64_t first, std::int64_t second) {
  return {{{"t", 0}, {first}}, {{"t", 1}, {second}}};
}

TEST_CASE("a stream that was never read has nothing to catch up with") {
  CHECK_FALSE(CatchUp(Offsets()).isBehind());
}

TEST_CASE("a peon is behind until every partition is at its end, however long that takes") {
  CatchUp catchUp(twoPartitionsAt(0, 0));
  SteadyTime now;
  for (std::int64_t offset = 0; offset < 5; ++offset) {
    catchUp.update(twoPartitionsAt(99, offset), twoPartitionsAt(5, 5), now += CatchUp::kPatience);
    CHECK(catchUp.isBehind());
  }
  CHECK_FALSE(catchUp.update(twoPartitionsAt(99, 5), twoPartitionsAt(5, 5), now));
  CHECK_FALSE(catchUp.isBehind());
}

TEST_CASE("a peon that comes no nearer gives up, even while another partition flows") {
  for (const auto& ends : {std::optional<Offsets>(), std::optional(twoPartitionsAt(5, 5))}) {
    CatchUp catchUp(twoPartitionsAt(0, 0));
    const SteadyTime began;
    catchUp.update(twoPartitionsAt(5, 0), ends, began);
    catchUp.update(twoPartitionsAt(6, 0), ends, began + CatchUp::kPatience - 1ms);
    CHECK(catchUp.isBehind());
    CHECK(catchUp.update(twoPartitionsAt(7, 0), ends, began + CatchUp::kPatience));
    CHECK_FALSE(catchUp.isBehind());
  }
}

}  // namespace
}  // namespace henge::test
