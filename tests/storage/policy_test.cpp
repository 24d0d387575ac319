#include "storage/placement.hpp"
#include "storage/stream_policy.hpp"
#include "tests/support/assertions.hpp"

namespace henge::test {
namespace {

/// Segments are named a, b, c and so on, and so are their keys.
std::string place(std::initializer_list<std::uint64_t> sizes, std::vector<ServerSpace> servers) {
  std::vector<SegmentFile> segments;
  for (const auto bytes : sizes) {
    const std::string name(1, static_cast<char>('a' + segments.size()));
    segments.push_back({{name}, name, bytes});
  }
  std::string placed;
  for (const auto& [segment, node] : placeSegments(segments, std::move(servers))) {
    placed += fmt::format("{}:{} ", segment.value, node.value);
  }
  return placed;
}

TEST_CASE("segments go where there is most room, the largest first") {
  CHECK(place({10, 10, 10}, {{{"x"}, 100}, {{"y"}, 95}}) == "a:x b:y c:x ");
  CHECK(place({5, 10}, {{{"x"}, 10}, {{"y"}, 5}}) == "a:y b:x ");
}

TEST_CASE("a segment stays with the server that has its file, while it fits") {
  CHECK(place({10}, {{{"x"}, 100}, {{"y"}, 10, {"a"}}}) == "a:y ");
  CHECK(place({10}, {{{"x"}, 100}, {{"y"}, 9, {"a"}}}) == "a:x ");
  CHECK(place({5, 10}, {{{"x"}, 10, {"a"}}}) == "a:x ");
}

TEST_CASE("a segment that fits nowhere is left out") {
  CHECK(place({11, 10}, {{{"x"}, 10}}) == "b:x ");
  CHECK(place({1}, {}).empty());
}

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
