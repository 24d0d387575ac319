#include "ingest/kafka/partition_state.hpp"

#include "tests/support/assertions.hpp"

namespace henge::test {
namespace {

using enum PartitionState::Verdict;

/// It has read up to offset 9, and failed at 10.
PartitionState stateAfter(ErrorKind failure) {
  PartitionState state({"t", 2}, {0});
  state.advance({.partition = {"t", 2}, .from = {0}, .to = {10}, .messages = {{.offset = {9}}}});
  state.noteFailure({failure, "It failed"});
  return state;
}

TEST_CASE("a partition is read again after a failure, from its last message") {
  auto state = stateAfter(ErrorKind::Unavailable);
  CHECK(state.judge({{0}, {20}}, false) == Read);
  CHECK(state.position().landmark.value().offset.value == 9);
}

TEST_CASE("expired offsets are named, and skipped only if the spec allows it") {
  auto state = stateAfter(ErrorKind::NotFound);
  CHECK(state.judge({{15}, {20}}, false) == Wait);
  CHECK(state.problem().value().starts_with("Offsets 10 to 14 of partition 2 of topic [t] were deleted"));
  CHECK(state.judge({{15}, {20}}, true) == SkipToEarliest);
  CHECK_FALSE(state.problem());
}

TEST_CASE("nothing is lost if only what was read has expired") {
  auto state = stateAfter(ErrorKind::NotFound);
  CHECK(state.judge({{10}, {20}}, false) == Read);
  CHECK_FALSE(state.position().landmark);
}

TEST_CASE("a partition that was replaced stays unread, however far it grows") {
  for (const auto failure : {ErrorKind::NotFound, ErrorKind::Corrupt}) {
    auto state = stateAfter(failure);
    CHECK(state.judge({{0}, {20}}, true) == Wait);
    CHECK(state.judge({{15}, {90}}, true) == Wait);
    CHECK(state.problem().value().find("created again") != std::string::npos);
  }
}

}  // namespace
}  // namespace henge::test
