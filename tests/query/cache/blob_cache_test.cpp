#include "query/cache/blob_cache.hpp"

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

}  // namespace
}  // namespace henge::test
