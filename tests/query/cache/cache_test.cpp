#include "query/cache/blob_cache.hpp"
#include "query/cache/cached_form.hpp"
#include "tests/support/assertions.hpp"

namespace henge::test {
namespace {

TEST_CASE("the blob cache drops what was used longest ago, and makes room for work") {
  MemoryBudget memory(7 * kMiB);
  BlobCache cache(memory);
  const auto held = [&] {
    std::string names;
    for (const auto* name : {"a", "b", "c", "d"}) {
      names += cache.get({name}) ? name : "";
    }
    return names;
  };
  const Blob value(std::string(kMiB, 'x'));
  for (const auto* name : {"a", "b", "c"}) {
    cache.put({name}, value);
  }
  CHECK(cache.get({"a"})->size() == kMiB);
  cache.put({"d"}, value);
  CHECK(held() == "acd");
  const Reservation work(memory, "Work", 5 * kMiB);
  CHECK(held() == "d");
  CHECK(memory.usedBytes() <= memory.limitBytes());
}

TEST_CASE("a plan that reads the clock has no digest") {
  const auto filteredBy = [](Expr condition) {
    Plan plan{Scan{{"events"}, {kEternity}}};
    plan.then(Filter{Expr::call("not", {std::move(condition)})});
    return digestOfPlan(plan);
  };
  CHECK(filteredBy(Expr::column("a")).value() == filteredBy(Expr::column("a")).value());
  CHECK(filteredBy(Expr::column("a")).value() != filteredBy(Expr::column("b")).value());
  CHECK_FALSE(filteredBy(Expr::call("now", {})));
}

}  // namespace
}  // namespace henge::test
