#include "ingest/stream/live_generations.hpp"

#include "tests/support/assertions.hpp"

namespace henge::test {
namespace {

Offsets firstPartitionAt(std::int64_t offset) {
  return {{{"topic", 0}, {offset}}};
}

struct HeldGenerations : LiveGenerations {
  HeldGenerations() { restart(3, firstPartitionAt(10)); }

  /// Adds a part with a row for each offset.
  void readUpTo(std::int64_t end) {
    const auto [partition, from] = *open().to.begin();
    const ParsedBatch batch{partition, from, {end}};
    auto tail = open().tail;
    tail.emplace_back().table.rows = static_cast<std::uint32_t>(end - from.value);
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

TEST_CASE_METHOD(HeldGenerations, "a start moves no partition that is known") {
  readUpTo(15);
  addStarts({{{"topic", 0}, {10}}, {{"topic", 1}, {4}}});
  CHECK(open().to == Offsets{{{"topic", 0}, {15}}, {{"topic", 1}, {4}}});
  CHECK(open().from.at({"topic", 1}) == Offset{4});
}

}  // namespace
}  // namespace henge::test
