#include "ingest/stream/live_generations.hpp"

#include "tests/support/assertions.hpp"

namespace henge::test {
namespace {

Offsets firstPartitionAt(std::int64_t offset) {
  return {{{"topic", 0}, {offset}}};
}

MemoryBudget& budgetOfParts() {
  static MemoryBudget memory(0);
  return memory;
}

struct HeldGenerations : LiveGenerations {
  HeldGenerations() { restart(3, firstPartitionAt(10)); }

  /// Adds a part with a row for each offset.
  void readUpTo(std::int64_t end) {
    const auto [partition, from] = *open().to.begin();
    const ParsedBatch batch{partition, from, {end}};
    auto tail = open().tail;
    tail.push_back({{static_cast<std::size_t>(end - from.value)},
                    0,
                    std::make_shared<Reservation>(budgetOfParts(), "Ingestion")});
    add({&batch, 1}, std::move(tail), {});
  }

  [[nodiscard]] bool follows(std::uint64_t generation, Offsets offsets) const {
    return fits({.key = {}, .generation = generation, .offsets = std::move(offsets)});
  }
};

TEST_CASE_METHOD(HeldGenerations,
                 "a generation begins where the last ended, and is sealed only once it has read") {
  seal({});
  CHECK(open().number == 3);
  readUpTo(15);
  seal({});
  CHECK(open().number == 4);
  CHECK(open().from == firstPartitionAt(15));
  CHECK(!open().hasRead());
  CHECK(find(3)->tail.empty());
  CHECK(totalsOf(find(3)->frozen).rows == 5);
}

TEST_CASE_METHOD(HeldGenerations, "rows fit the catalog only if one of their generations is its next") {
  readUpTo(15);
  seal({});
  readUpTo(17);
  CHECK(follows(3, firstPartitionAt(10)));
  CHECK(follows(4, firstPartitionAt(15)));
  CHECK(!follows(2, firstPartitionAt(10)));
  CHECK(!follows(5, firstPartitionAt(17)));
  CHECK(!follows(4, firstPartitionAt(0)));
  CHECK(!follows(4, {}));
}

TEST_CASE_METHOD(HeldGenerations, "a persist leaves alone the rows that were frozen meanwhile") {
  readUpTo(15);
  freeze();
  auto persisted = open().frozen;
  persisted[0].decodedBytes = 99;
  readUpTo(17);
  seal({});
  notePersisted(3, persisted);
  CHECK(find(3)->frozen.at(0).decodedBytes == 99);
  CHECK(totalsOf(find(3)->parts()).rows == 7);

  releaseBelow(9);
  notePersisted(3, persisted);
  CHECK(find(3) == nullptr);
  CHECK(open().number == 4);
  CHECK(open().parts().empty());
}

TEST_CASE_METHOD(HeldGenerations, "a merge may end while a persist is under way") {
  readUpTo(11);
  readUpTo(13);
  freeze();
  notePersisted(3, {{{1}}, {{2}}});
  readUpTo(17);
  freeze();
  CHECK(open().partsToIndex() == 2);
  noteIndexed(3, {0, 2}, {{3}});
  CHECK(open().partsToIndex() == 0);
  notePersisted(3, {{{4}}});
  CHECK(open().partsToIndex() == 1);
  CHECK(open().frozen.size() == 2);
  CHECK(totalsOf(open().frozen).rows == 7);
  CHECK(totalsOf(open().frozen).rowsInMemory == 0);
}

TEST_CASE_METHOD(HeldGenerations, "a start moves no partition that is known") {
  readUpTo(15);
  addStarts({{{"topic", 0}, {10}}, {{"topic", 1}, {4}}});
  CHECK(open().to == Offsets{{{"topic", 0}, {15}}, {{"topic", 1}, {4}}});
  CHECK(open().from.at({"topic", 1}) == Offset{4});
}

}  // namespace
}  // namespace henge::test
