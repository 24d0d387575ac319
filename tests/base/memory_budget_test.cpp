#include "base/memory_budget.hpp"

#include <deque>

#include "base/bytes.hpp"
#include "tests/support/assertions.hpp"
#include "tests/support/thread_pool.hpp"

namespace henge {
namespace {

TEST_CASE("A reservation is charged for as long as it lives") {
  MemoryBudget budget(100);
  {
    Reservation reservation(budget, "Grouping", 40);
    reservation.grow(60);
    CHECK(budget.availableBytes() == 0);
    reservation.resize(10);
    CHECK(budget.usedBytes() == 10);
  }
  CHECK(budget.usedBytes() == 0);
}

TEST_CASE("A reservation past the limit fails and keeps its size") {
  MemoryBudget budget(10 * kMiB);
  const Reservation other(budget, "Sorting", 4 * kMiB);
  Reservation reservation(budget, "Grouping", kMiB);
  CHECK_FAILS(reservation.resize(7 * kMiB), ResourceLimit,
              "Grouping needs at least 7 MiB, but 6 of the 10 MiB");
  CHECK_FAILS(reservation.resize(SIZE_MAX), ResourceLimit, "Grouping");
  CHECK_FAILS(reservation.grow(SIZE_MAX), ResourceLimit, "Grouping");
  CHECK(budget.usedBytes() == 5 * kMiB);
}

TEST_CASE("A reservation empties the caches that were used longest ago") {
  MemoryBudget budget(100);
  CacheSlot older(budget);
  CacheSlot newer(budget);
  older.put(std::make_shared<int>(1), 20);
  newer.put(std::make_shared<int>(2), 20);
  const auto held = older.get<int>();
  CHECK(budget.availableBytes() == 100);

  Reservation reservation(budget, "Grouping", 70);
  CHECK(older.get<int>() == held);
  CHECK_FALSE(newer.get<int>());
  reservation.resize(100);
  CHECK_FALSE(older.get<int>());
  CHECK(*held == 1);
}

TEST_CASE("Caches take half of the budget at most") {
  MemoryBudget budget(100);
  CacheSlot first(budget);
  CacheSlot second(budget);
  first.put(std::make_shared<int>(), 30);
  second.put(std::make_shared<int>(), 30);
  CHECK_FALSE(first.get<int>());
  CHECK(budget.usedBytes() == 30);
}

TEST_CASE("A value too large to cache displaces no other") {
  MemoryBudget budget(100);
  CacheSlot small(budget);
  CacheSlot large(budget);
  small.put(std::make_shared<int>(), 30);
  large.put(std::make_shared<int>(), 51);
  CHECK_FALSE(large.get<int>());
  CHECK(small.get<int>());
}

TEST_CASE("A slot gives its bytes back when replaced or emptied or destroyed") {
  MemoryBudget budget(100);
  {
    CacheSlot slot(budget);
    slot.put(std::make_shared<int>(), 30);
    slot.put(nullptr, 30);
    CHECK(budget.usedBytes() == 0);
    slot.put(std::make_shared<int>(), 30);
    slot.put(std::make_shared<int>(), 10);
    CHECK(budget.usedBytes() == 10);
  }
  CHECK(budget.usedBytes() == 0);
}

TEST_CASE("A cached value may itself be charged to the budget") {
  MemoryBudget budget(100);
  CacheSlot slot(budget);
  slot.put(std::make_shared<Reservation>(budget, "Caching", 10), 20);
  slot.put(std::make_shared<Reservation>(budget, "Caching", 10), 20);
  const Reservation rest(budget, "Grouping", 90);
  CHECK(budget.usedBytes() == 90);
}

TEST_CASE("The budget holds while threads reserve and cache") {
  MemoryBudget budget(1000);
  std::deque<CacheSlot> slots;
  for (int slot = 0; slot < 16; ++slot) {
    slots.emplace_back(budget);
  }
  test::ThreadPool pool(4);
  std::atomic<bool> exceeded = false;
  parallelFor(pool, 20'000, [&](std::size_t index, std::size_t /*lane*/) {
    const Reservation reservation(budget, "Grouping", index % 250);
    if (auto& slot = slots[index % slots.size()]; !slot.get<int>()) {
      slot.put(std::make_shared<int>(), 100);
    }
    if (budget.usedBytes() > budget.limitBytes()) {
      exceeded = true;
    }
  });
  slots.clear();
  CHECK_FALSE(exceeded);
  CHECK(budget.usedBytes() == 0);
}

}  // namespace
}  // namespace henge
