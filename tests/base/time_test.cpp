#include "base/time.hpp"

#include <bitset>

#include "tests/support/assertions.hpp"

namespace henge {
namespace {

constexpr std::size_t kInstants = 6;

/// The instants whose bits are set, each as an interval of its own and in descending order.
std::vector<Interval> instantsIn(std::bitset<kInstants> bits) {
  std::vector<Interval> instants;
  for (std::int64_t end = kInstants; end > 0; --end) {
    if (bits[end - 1]) {
      instants.push_back({fromMillis(end - 1), fromMillis(end)});
    }
  }
  return instants;
}

TEST_CASE("floorDivide rounds towards minus infinity") {
  CHECK(floorDivide(7, 2) == 3);
  CHECK(floorDivide(-7, 2) == -4);
  CHECK(floorDivide(-8, 2) == -4);
}

TEST_CASE("An interval holds its start but not its end") {
  const auto day = parseInterval("2024-01-01/2024-01-02");
  CHECK(day.contains(day.start));
  CHECK_FALSE(day.contains(day.end));
  CHECK_FALSE(day.overlaps(parseInterval("2024-01-02/2024-01-03")));
  CHECK(day.overlaps(parseInterval("2024-01-01T23:59:59.999/2024-01-03")));
}

TEST_CASE("condense sorts and joins intervals and drops empty ones") {
  const auto condensed =
      condense({parseInterval("2010/2011"), parseInterval("2001/2005"), parseInterval("2002/2003"),
                parseInterval("2005/2006"), parseInterval("2008/2008")});
  CHECK(condensed == Intervals{parseInterval("2001/2006"), parseInterval("2010/2011")});
}

TEST_CASE("intersect and subtract agree with sets of instants") {
  for (unsigned left = 0; left < (1U << kInstants); ++left) {
    for (unsigned right = 0; right < (1U << kInstants); ++right) {
      const auto one = condense(instantsIn(left));
      const auto other = condense(instantsIn(right));
      REQUIRE(intersect(one, other) == condense(instantsIn(left & right)));
      REQUIRE(subtract(one, other) == condense(instantsIn(left & ~right)));
    }
  }
}

TEST_CASE("hull spans both intervals and passes over an absent one") {
  const auto early = parseInterval("2001/2002");
  CHECK(hull(parseInterval("2005/2006"), early) == parseInterval("2001/2006"));
  CHECK(hull(std::nullopt, early) == early);
  CHECK(hull(early, std::nullopt) == early);
  CHECK_FALSE(hull(std::nullopt, std::nullopt));
}

}  // namespace
}  // namespace henge
